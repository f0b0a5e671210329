import { type ChangedFile, readChange } from '../../gates/change.ts';
import type { GateFinding } from '../../gates/finding.ts';
import { compareTests } from '../../gates/frozen/test-changes.ts';
import { judgeDelivery } from '../../gates/green/delivery.ts';
import { type GreenEvidence, judgeGreenTwice } from '../../gates/green/index.ts';
import { judgeUncommitted } from '../../gates/green/uncommitted.ts';
import { judgeUndeclared } from '../../gates/green/undeclared.ts';
import { judgeIncidents } from '../../gates/hygiene/incidents.ts';
import { judgeSource } from '../../gates/judge-source.ts';
import { testsNamed } from '../../gates/red/contract-tests.ts';
import { findResults } from '../../gates/results/test-names.ts';
import { sortFindings } from '../../gates/sort-findings.ts';
import type { DeclaredTest } from '../../gates/source/declared-test.ts';
import { isTestPath } from '../../gates/source/file-kinds.ts';
import type { SuiteResult, TestRef } from '../../test-runners/types.ts';
import { flakyNotes } from '../bench/messages.ts';
import type { Cycle, CycleState } from './cycle.ts';
import { enforceFrozen } from './frozen.ts';
import { requiredTests } from './prompt.ts';
import type { Verdict } from './setback.ts';

type Expectations = Omit<GreenEvidence, 'now'>;

/** Every gate, on the tree that would be committed. The cheap ones come first, and a refusal ends the round. */
export async function judgeGreenStep(cycle: Cycle): Promise<Verdict> {
  const { run, bench, job, state } = cycle;
  const { workspace, session, settings } = run;
  const before = await bench.baseline();
  await workspace.show(state.tree);

  const writtenByRed = await readChange(workspace.git, state.base, state.anchor);
  const frozen = job.frozenSince ? await readChange(workspace.git, job.frozenSince, state.anchor) : writtenByRed;
  const released = await releasedTests(cycle, frozen);
  const stillFrozen = frozen.filter(({ path }) => !released.some(({ file }) => file === path));
  const findings = [
    ...judgeIncidents(state.pending?.incidents ?? []),
    ...(await enforceFrozen(cycle, state.anchor, stillFrozen)),
  ];

  const files = await readChange(workspace.git, state.base, workspace.tree);
  const removedByRed = [...(await compareTests(writtenByRed)).removed, ...released];
  const mayRemove = (test: DeclaredTest) =>
    removedByRed.some(({ name, file }) => name === test.name && file === test.file);
  findings.push(...(await judgeSource(files, { mayHaveStubs: false, mayRemove })));
  if (!job.isRebuild && job.kind !== 'repair') findings.push(...judgeDelivery(files, job.files));
  const sorted = () => sortFindings(findings, settings.waivers);
  if (sorted().blocking.length === 0) findings.push(...(await bench.install(job.section)));
  if (sorted().blocking.length > 0) return sorted();

  const { added } = await compareTests(files);
  followMovedTests(state, added, before.suite);
  const { suite, flaky, ...tested } = await runTests(cycle, {
    required: requiredTests(state),
    before: before.suite,
    declared: added,
    removedByRed,
    filesOfRed: writtenByRed.map(({ path }) => path),
    adaptedFiles: files
      .filter(({ status }) => status === 'modified')
      .map(({ path }) => path)
      .filter(isTestPath),
    mayFindNoTests: job.kind !== 'feature' && before.suite.every(({ tests }) => tests.length === 0),
  });
  const isOwed = ({ rule }: GateFinding) => job.mustLeaveTestCommand && rule === 'no-test-command';
  findings.push(
    ...tested.findings.map((finding) => (isOwed(finding) ? { ...finding, certain: true } : finding)),
    ...judgeIncidents(bench.incidents.splice(0)),
  );
  if (sorted().blocking.length > 0) return { ...sorted(), output: suite.map(({ output }) => output).join('\n') };

  findings.push(...judgeUndeclared(workspace.root, files), ...judgeUncommitted(await untrackedFiles(cycle), files));
  const failures = await bench.checks(job.section);
  findings.push(
    ...[...failures].flatMap(([command, finding]) => (before.failingChecks.includes(command) ? [] : finding)),
  );
  const { blocking, doubts, waived } = sorted();
  if (blocking.length > 0) return { blocking };

  await workspace.pin(workspace.tree);
  for (const note of flakyNotes(flaky)) session.notice('warning', note);
  state.accepted = {
    tree: workspace.tree,
    evidence: session.attachments.put({ suite, failingChecks: [...failures.keys()] }),
    doubts: [...state.redFindings.doubts, ...doubts],
    waived: [...state.redFindings.waived, ...waived],
    flaky: [...new Set([...(state.accepted?.flaky ?? []), ...flaky])],
  };
  return { blocking };
}

async function untrackedFiles({ run: { workspace } }: Cycle): Promise<string[]> {
  if (workspace.userPaths.length === 0) return [];
  const tracked = new Set(await workspace.git.listFiles(workspace.tree));
  return workspace.userPaths.filter((path) => !tracked.has(path));
}

/** A retry first runs only the tests concerned. What is to be committed always gets the whole suite. */
async function runTests({ bench, job, state }: Cycle, expected: Expectations) {
  const concerned = [
    ...expected.required.flatMap(({ file }) => file ?? []),
    ...(state.setback?.files.filter(isTestPath) ?? []),
  ];
  const only = state.setback && concerned.length > 0 ? [...new Set(concerned)] : undefined;
  const isPartial = (result: SuiteResult) => result.some(({ partial }) => partial);
  const judgeRun = async (selection?: string[]) => {
    const run = () => bench.tests(job.section, selection);
    return judgeGreenTwice(expected, await run(), run);
  };
  const first = await judgeRun(only);
  const isSettled = !isPartial(first.suite) || first.findings.some(({ certain }) => certain);
  return isSettled ? first : judgeRun();
}

/** A new test inside a source file may move with its code. The frozen gate has seen that it is still the same. */
function followMovedTests(state: CycleState, added: DeclaredTest[], baseline: SuiteResult): void {
  const follow = (test: TestRef): TestRef => {
    if (!test.file || isTestPath(test.file) || findResults(baseline, test).length > 0) return test;
    const namesakes = added.filter(({ name }) => name === test.name);
    return namesakes.length === 1 ? { ...test, file: namesakes[0]?.file } : test;
  };
  state.red = state.red.map(follow);
  state.proofs = state.proofs.map((proof) => ({ ...proof, test: follow(proof.test) }));
}

/** Where there is no red step to rewrite a test that a judge found wrong, the repair itself may. */
async function releasedTests({ job, state }: Cycle, frozen: ChangedFile[]): Promise<DeclaredTest[]> {
  const wrong = job.kind === 'feature' ? [] : state.disputes.filter(({ upheld }) => upheld);
  if (wrong.length === 0) return [];
  const { added, edited } = await compareTests(frozen);
  return wrong.flatMap(({ test }) => testsNamed(test, [...added, ...edited]));
}
