import { judgeBaseline } from '../../gates/results/baseline.ts';
import { NO_SUCH_COMMAND } from '../../gates/results/run-evidence.ts';
import { testLabel } from '../../gates/results/test-names.ts';
import { isTestPath } from '../../gates/source/file-kinds.ts';
import { UsageError } from '../../system/errors.ts';
import { isManifest } from '../../system/paths.ts';
import { listed, plural } from '../../system/text.ts';
import { detectSetupCommand, detectTestCommands } from '../../test-runners/detect.ts';
import type { SuiteResult, TestRef } from '../../test-runners/types.ts';
import { findSandboxHint } from '../../workspace/sandbox/hints.ts';
import { INCLUDE_FILE } from '../../workspace/sources.ts';
import type { ProjectCommands } from './index.ts';
import { appFailureNotes, unusableBaseline, weakEvidenceNotes } from './messages.ts';

const MAX_NAMED = 10;

/** The results of the tests and checks on one tree. */
export interface Evidence {
  suite: SuiteResult;
  failingChecks: string[];
  /** The files that the tests write. */
  testOutput: string[];
}

/** Evidence by `evidenceKey`. */
export interface EvidenceCache {
  get(key: string, measure: () => Promise<Evidence>): Promise<Evidence>;
  set(key: string, evidence: Evidence): void;
}

export async function evidenceKey({ workspace, settings }: ProjectCommands, tree: string): Promise<string> {
  const { test, checks, setup, servesAnyTest, earlierApps, start } = settings;
  const apps = servesAnyTest ? [start, earlierApps] : [];
  return JSON.stringify([tree, test, checks, setup, await workspace.untrackedFilesKey(), ...apps]);
}

/**
 * The results at the work's base commit, so that existing failures are not blamed on an agent. Throws if an established
 * project's tests are unusable. The user may have committed the job's `redTests`, which may fail.
 */
export async function baselineOf(
  commands: ProjectCommands,
  cache: EvidenceCache,
  { mayFail = false, redTests = [] as readonly TestRef[] },
): Promise<Evidence> {
  const { workspace } = commands;
  return cache.get(await evidenceKey(commands, workspace.commitTree), async () => {
    const { tree } = workspace;
    await workspace.restore(workspace.commitTree);
    const evidence = await measure(commands, mayFail, redTests);
    await workspace.restore(tree);
    return evidence;
  });
}

export function warnOfWeakEvidence({ ports }: ProjectCommands, suite: SuiteResult): void {
  for (const text of weakEvidenceNotes(suite))
    ports.emit({ type: 'notice', level: 'warning', text, about: 'evidence' });
}

async function measure(commands: ProjectCommands, mayFail: boolean, redTests: readonly TestRef[]): Promise<Evidence> {
  const { workspace, settings, ports } = commands;
  const files = await workspace.git.listFiles(workspace.tree);
  const hasTests = files.some((path) => isTestPath(path) && !/\.(md|txt)$/.test(path));
  const isEstablished = hasTests || detectTestCommands(workspace.root).length > 0;
  const hasProject = isEstablished || files.some((path) => !/\.(md|txt|ya?ml)$|^(LICENSE|\.git\w+)$/.test(path));
  // A planned check that cannot run yet is part of the work, and so is no existing failure.
  const isPartOfWork = (check: string, message = '') =>
    settings.plannedChecks?.includes(check) && (!isEstablished || NO_SUCH_COMMAND.test(message));
  if (!hasProject || settings.test.length === 0)
    return { suite: [], failingChecks: settings.checks.filter((check) => !isPartOfWork(check)), testOutput: [] };

  await commands.provide();
  const failures = isEstablished || files.some(isManifest) ? (await commands.install()).failures : [];
  const suite = await commands.tests(undefined, 'before the change');
  const failed = suite.flatMap(({ tests }) => tests.filter(({ status }) => status === 'failed').map(testLabel));
  const verdict = judgeBaseline(suite);
  const { skipped } = verdict;
  const obstacle = verdict.obstacle ?? failures.find(({ certain }) => certain)?.message;
  if (!mayFail)
    refuseSandboxFailures([...failures.map(({ message }) => message), ...suite.map(({ output }) => output)]);
  const hasRedTestFailing = redTests.some((test) => failed.includes(testLabel(test)));
  if (obstacle && isEstablished && !hasRedTestFailing && !mayFail) {
    const cause = [obstacle, ...failures.filter(({ certain }) => !certain).map(({ message }) => message)].join(' ');
    const install =
      settings.setup || workspace.lastSetup ? undefined : detectSetupCommand(workspace.root, settings.test);
    throw unusableBaseline(
      cause + describeEndedServer(commands, suite) + (await describeMissing(commands)),
      suite,
      install,
    );
  }
  const checks = await commands.checks();
  if (!mayFail) refuseSandboxFailures([...checks.values()].map(({ message }) => message));
  const failingChecks = [...checks].flatMap(([check, { message }]) => (isPartOfWork(check, message) ? [] : check));
  const testOutput = [...commands.testOutput];
  if (obstacle && !isEstablished) return { suite: [], failingChecks, testOutput };

  const known = [
    ...(failed.length > 0 ? [`${plural(failed.length, 'test')} failing (${listed(failed, MAX_NAMED)})`] : []),
    ...(skipped > 0 ? [`${plural(skipped, 'test')} skipped`] : []),
    ...failingChecks.map((check) => `\`${check}\` failing`),
  ];
  if (known.length > 0) {
    const missing = failed.length + failingChecks.length > 0 ? await describeMissing(commands) : '';
    const text = `Already so before any change, and not blamed on the agent: ${listed(known)}.${describeEndedServer(commands, suite)}${missing}`;
    // Skipped tests alone do not weaken the evidence.
    ports.emit({
      type: 'notice',
      level: 'warning',
      text,
      about: failed.length + failingChecks.length > 0 ? 'evidence' : undefined,
    });
  }
  warnOfWeakEvidence(commands, suite);
  for (const text of appFailureNotes(suite)) ports.emit({ type: 'notice', level: 'warning', text, about: 'evidence' });
  return { suite, failingChecks, testOutput };
}

/** A test that fails only because of the sandbox would count as an existing failure, and could then break unnoticed. */
function refuseSandboxFailures(outputs: string[]): void {
  const hint = outputs.map(findSandboxHint).find(Boolean);
  if (!hint) return;
  throw new UsageError(
    `The project's commands fail before any change. ${hint}`,
    'Or go on regardless with --allow-failing-baseline.',
  );
}

function describeEndedServer({ workspace, settings }: ProjectCommands, suite: SuiteResult): string {
  const isRefused = suite.some(({ exitCode, output }) => exitCode && /ECONNREFUSED|connection refused/i.test(output));
  if (!isRefused || !settings.setup || workspace.options.sandbox.warning) return '';
  return (
    ' In the sandbox, a server that setup starts ends with it, and sandbox_write does not change that.' +
    ' Start it before the run, or in the test command.'
  );
}

async function describeMissing({ workspace }: ProjectCommands): Promise<string> {
  if (workspace.isCheckout) return '';
  const missing = await workspace.listMissing();
  const lack = ' They ran in a private workspace, which lacks your uncommitted changes';
  if (missing.length === 0) return `${lack}.`;
  return `${lack} and these ignored paths: ${listed(missing, MAX_NAMED)}. List those that they need in ${INCLUDE_FILE}.`;
}
