import {
  appFailureNotes,
  describeSuite,
  flakyNotes,
  unusableBaseline,
  weakEvidenceNotes,
} from '../../build/commands/messages.ts';
import { type ChangedFile, readChange } from '../../gates/change.ts';
import type { GateFinding } from '../../gates/finding.ts';
import { readEntryPoints } from '../../gates/frozen/settings/entry-points.ts';
import { compareTests } from '../../gates/frozen/test-changes.ts';
import { judgeGreenTwice } from '../../gates/green/index.ts';
import { judgeUndeclared } from '../../gates/green/undeclared.ts';
import { dependencyFolderFinding } from '../../gates/hygiene/bulk.ts';
import { judgeIgnoredValues } from '../../gates/hygiene/ignored-values.ts';
import { judgeChange } from '../../gates/judge-change.ts';
import { judgeBaseline } from '../../gates/results/baseline.ts';
import { type SortedFindings, sortFindings } from '../../gates/sort-findings.ts';
import { isTestPath } from '../../gates/source/file-kinds.ts';
import { describeSkippedScenarios, readEarlierApps } from '../../runs/earlier-apps.ts';
import type { Location } from '../../system/git/locate.ts';
import { createMask } from '../../system/secrets.ts';
import { oneLine, plural } from '../../system/text.ts';
import { detectTestCommands } from '../../test-runners/detect.ts';
import type { SuiteResult } from '../../test-runners/types.ts';
import { findLocalSecrets } from '../../workspace/local-secrets.ts';
import { type GateSettings, type SettingsSource, settingsAtBase } from './base-settings.ts';
import { type Progress, type Stage, StageRunner } from './stages.ts';
import { captureChange, findBase } from './working-change.ts';
import { withAuditWorkspace } from './workspace.ts';

interface GateRequest extends Progress, SettingsSource {
  location: Location;
  base?: string;
  /** The index that git would commit. */
  index: string;
  isStaged: boolean;
  isStatic: boolean;
}

export interface GateReport extends SortedFindings {
  base: string;
  files: number;
  /** A summary of the test results. Absent if no tests were run. */
  tests?: string;
  notes: string[];
}

interface Ran {
  findings: GateFinding[];
  notes: string[];
  tests?: string;
  /** Set where the tests could say nothing about the change. */
  unusable?: Error;
}

/** Runs the gates that need no red step on the working tree. Commands run on a copy, so the tree is never changed. */
export function gateChange(request: GateRequest): Promise<GateReport> {
  return withAuditWorkspace(request.location, async (workspace) => {
    const { git } = workspace.options.repository;
    const base = await findBase(git, request.base);
    const { tree, dependencyFolders } = await captureChange(workspace, request.index, request.isStaged);
    const files = await readChange(git, base.tree, tree);
    const settings = await settingsAtBase(workspace, base.tree, request);
    const entryPoints = await readEntryPoints(git, base.tree, settings.test ?? [], settings.checks);
    const secrets = await findLocalSecrets(request.location, base.commit);
    const findings = [
      ...dependencyFolders.map(dependencyFolderFinding),
      ...(await judgeChange(files, entryPoints)),
      ...judgeIgnoredValues(files, secrets),
    ];

    let ran: Ran = { findings: [], notes: [] };
    if (!request.isStatic && files.length > 0) {
      const runner = await StageRunner.open(workspace, request, createMask([process.env], secrets), settings);
      const apps = { start: settings.start, ...readEarlierApps(request.location, settings.start) };
      const stage = { commit: base.commit, setup: settings.setup, test: settings.test, apps };
      const stages = {
        base: { ...stage, label: 'base', tree: base.tree },
        change: { ...stage, label: 'change', tree },
      };
      ran = await runCommands(runner, stages, files, settings);
      const skipped = await describeSkippedScenarios(git, base.tree, apps);
      if (skipped) ran.notes.push(skipped);
    }
    const sorted = sortFindings([...findings, ...ran.findings], settings.waivers);
    if (ran.unusable && sorted.blocking.length === 0) throw ran.unusable;
    const notes = [...settings.notes, ...ran.notes];
    return { base: base.commit ?? base.tree, files: files.length, ...sorted, tests: ran.tests, notes };
  });
}

async function runCommands(
  runner: StageRunner,
  stages: Record<'base' | 'change', Stage>,
  files: ChangedFile[],
  settings: GateSettings,
): Promise<Ran> {
  await runner.enter(stages.base);
  const known = settings.test ?? detectTestCommands(runner.root);
  const before = await runner.tests(known.length > 0 ? known : (settings.proposedTest ?? []));
  const setup = await runner.enter(stages.change);
  if (setup.some(({ certain }) => certain)) return { findings: setup, notes: [] };

  const commands = before.length > 0 ? before.map(({ command }) => command) : detectTestCommands(runner.root);
  const ran: Ran =
    commands.length > 0
      ? await runTests(() => runner.tests(commands), before, files, settings)
      : { findings: [], notes: ['No test command was found, so no test was run. Name one with --test.'] };

  ran.findings.push(...(await judgeUndeclared(runner.root, await runner.listFiles(), files)));

  const failures = await runner.checks(settings.checks);
  if (failures.size > 0) await runner.enter(stages.base);
  const failedBefore = await runner.checks([...failures.keys()]);
  for (const [command, finding] of failures) {
    if (failedBefore.has(command))
      ran.notes.push(`\`${command}\` fails at the base too, and is not held against the change.`);
    else ran.findings.push(finding);
  }
  return { ...ran, findings: [...setup, ...ran.findings] };
}

async function runTests(
  run: () => Promise<SuiteResult>,
  before: SuiteResult,
  files: ChangedFile[],
  settings: GateSettings,
): Promise<Ran> {
  const expected = {
    required: [],
    before,
    // The static gates have already reported these.
    removedByRed: (await compareTests(files)).removed,
    filesOfRed: [],
    adaptedFiles: files.map(({ path }) => path).filter(isTestPath),
    mayFindNoTests: true,
  };
  const { suite, findings, flaky } = await judgeGreenTwice(expected, await run(), run);
  const { failed, obstacle } = judgeBaseline(before);
  const stillUnusable = obstacle !== undefined && judgeBaseline(suite).obstacle !== undefined;
  const notes = [
    ...weakEvidenceNotes(suite),
    ...appFailureNotes(before),
    ...(failed > 0
      ? [`${plural(failed, 'test')} already failed at the base, which is not held against the change.`]
      : []),
    ...flakyNotes(flaky),
  ];
  if (!stillUnusable || settings.allowFailingBaseline) return { findings, notes, tests: describeSuite(suite) };
  // Only a finding that names a test file can be blamed on the change.
  const own = findings.filter(({ file }) => file !== undefined);
  const unusable = unusableBaseline(obstacle, before);
  return { findings: own, notes: [...notes, oneLine(unusable.message, 600)], tests: describeSuite(suite), unusable };
}
