import { compareTests } from '../gates/frozen/test-changes.ts';
import { compareRuns } from '../gates/green/compare-runs.ts';
import { type GreenEvidence, judgeGreenTwice } from '../gates/green/index.ts';
import { judgeUndeclared } from '../gates/green/undeclared.ts';
import { couldNotStart, foundNoTests } from '../gates/results/run-evidence.ts';
import { findResults, testLabel } from '../gates/results/test-names.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import { isTestPath } from '../gates/source/file-kinds.ts';
import type { SuiteResult, TestRef } from '../test-runners/types.ts';
import { runAsFrozen } from './check-as-frozen.ts';
import { checkFlakiness, earlierReruns, flakyFinding } from './check-flaky.ts';
import { checkSource } from './check-source.ts';
import { type Evidence, evidenceKey } from './commands/baseline.ts';
import { flakyNotes, NO_TESTS_LEFT } from './commands/messages.ts';
import type { Findings } from './findings.ts';
import { proveChange } from './prove-change.ts';
import { countTests, plansRemovalIn } from './removals.ts';
import { type BuildState, requiredTests } from './state.ts';
import { filesOfTests } from './test-files.ts';
import type { Context, Observation } from './types.ts';

type Expectations = Omit<GreenEvidence, 'now'>;

/** Runs every gate on the tree to be committed, cheapest first, and stops at the first refusal. */
export async function checkGreen(
  context: Context,
  state: BuildState,
  before: Evidence,
  findings: Findings,
): Promise<Observation> {
  const { workspace, commands, job } = context;
  const { files, writtenByRed, editedSinceFrozen, removed } = await checkSource(context, state, findings);
  await findings.install(state);
  if (findings.refuses) return findings.refusal();

  const { added, edited } = await compareTests(files);
  const moved = followMovedTests(state, added, before.suite);
  const required = requiredTests({ ...state, ...moved });
  const changedTests = files
    .filter(({ path, status }) => status !== 'added' && isTestPath(path))
    .map(({ path }) => path);
  const givenUp = changedTests.filter(plansRemovalIn(job));
  const { suite, flaky, ...tested } = await runTests(context, state, {
    required,
    before: before.suite,
    declared: added,
    removedByRed: removed.all,
    filesOfRed: [...writtenByRed.map(({ path }) => path), ...givenUp],
    adaptedFiles: changedTests,
    mayFindNoTests:
      job.kind !== 'feature' && (removed.all.length > 0 || before.suite.every(({ tests }) => tests.length === 0)),
  });
  // An undo of a project's first section takes the tests and their command away with it.
  const hasUndoneAllTests =
    job.isReplay && removed.all.length > 0 && !(await workspace.git.listFiles(workspace.tree)).some(isTestPath);
  for (const finding of tested.findings) {
    if (finding.rule !== 'no-test-command') findings.add([finding]);
    else if (!hasUndoneAllTests) findings.add([{ ...finding, certain: job.mustLeaveTestCommand || finding.certain }]);
  }
  const hasLostTests = compareRuns(before.suite, suite).gone.length > 0;
  const shrunkFile = removed.sinceRed[0]?.file ?? (hasLostTests ? givenUp[0] : undefined);
  if (shrunkFile) findings.add(countTests(shrunkFile, before.suite, suite));

  // The builder is not responsible for a reviewer's flaky probe.
  const isProbe = ({ file }: TestRef) => state.probes.some(({ path }) => path === file);
  const fresh = [
    ...new Set([...added, ...moved.red].filter((test) => !isProbe(test)).flatMap((test) => findResults(suite, test))),
  ];
  const key = await evidenceKey(commands, workspace.tree);
  const failedBefore = [...(state.lastFailure?.failed?.[key] ?? []), ...flaky];
  const passing = fresh.filter(({ status }) => status === 'passed');
  findings.add(passing.filter((test) => failedBefore.includes(testLabel(test))).map(flakyFinding));
  const failing = fresh.filter(({ status }) => status === 'failed').map(testLabel);
  if (findings.refuses) return findings.refusal(suite, { [key]: [...new Set([...failedBefore, ...failing])] });

  findings.add(await runAsFrozen(context, editedSinceFrozen, required));
  if (findings.refuses) return findings.refusal();
  const wasFlakyBefore = state.lastFailure?.history.some((attempt) => attempt.includes('green/flaky')) ?? false;
  const again =
    earlierReruns(state) ??
    (await checkFlakiness(commands, { files, written: [...added, ...edited], fresh: passing, suite, wasFlakyBefore }));
  findings.add(again.findings);
  if (findings.refuses) return findings.refusal([], { [key]: again.failed });

  findings.add(await judgeUndeclared(workspace.root, await workspace.git.listFiles(workspace.tree), files));
  const failures = await commands.checks();
  findings.add([...failures].flatMap(([command, finding]) => (before.failingChecks.includes(command) ? [] : finding)));
  if (findings.refuses) return findings.refusal();

  const { failure: notStarted } = job.mustStart ? await commands.tryApp() : {};
  if (notStarted) findings.add([notStarted]);
  const isFirstOfChange = job.kind === 'change' && !state.accepted;
  const proven = isFirstOfChange
    ? await proveChange(context, state, { files, before: before.suite, suite }, findings)
    : {};
  if (findings.refuses) return findings.refusal();

  // Once it is committed, this tree is the next baseline.
  context.evidence.set(key, { suite, failingChecks: [...failures.keys()], testOutput: [...commands.testOutput] });
  // Tests inside source files may remain where no test file does.
  const hasRunNoTest = suite.every((result) => couldNotStart(result) || foundNoTests(result));
  if (hasUndoneAllTests && hasRunNoTest) context.emit({ type: 'notice', level: 'warning', text: NO_TESTS_LEFT });
  for (const text of flakyNotes(flaky)) context.emit({ type: 'notice', level: 'warning', text });
  const { doubts, waived } = findings.sorted;
  const accepted = {
    tree: workspace.tree,
    doubts: [...state.redFindings.doubts, ...doubts],
    waived: [...state.redFindings.waived, ...waived],
    flaky: [...new Set([...(state.accepted?.flaky ?? []), ...flaky])],
    removed: removed.all,
    isByExitCode: (added.length > 0 && added.every((test) => findResults(suite, test).length === 0)) || undefined,
  };
  return { kind: 'green-passed', accepted, frozen: state.frozen, ...moved, ...proven };
}

/** A retry first runs only the tests concerned. What is to be committed always gets the whole suite. */
async function runTests({ commands }: Context, state: BuildState, expected: Expectations) {
  const concerned = [...filesOfTests(expected.required), ...(state.lastFailure?.files.filter(isTestPath) ?? [])];
  const only = state.lastFailure && concerned.length > 0 ? [...new Set(concerned)] : undefined;
  const isPartial = (result: SuiteResult) => result.some(({ partial }) => partial);
  const judgeRun = async (selection?: string[]) => {
    const run = () => commands.tests(selection);
    return judgeGreenTwice(expected, await run(), run);
  };
  const first = await judgeRun(only);
  const isSettled = !isPartial(first.suite) || first.findings.some(({ certain }) => certain);
  return isSettled ? first : judgeRun();
}

/** A new test inside a source file may move with its code. The frozen gate has seen that it is still the same. */
function followMovedTests(state: BuildState, added: DeclaredTest[], baseline: SuiteResult) {
  const follow = (test: TestRef): TestRef => {
    if (!test.file || isTestPath(test.file) || findResults(baseline, test).length > 0) return test;
    const namesakes = added.filter(({ name }) => name === test.name);
    return namesakes.length === 1 ? { ...test, file: namesakes[0]?.file } : test;
  };
  return { red: state.red.map(follow), proofs: state.proofs.map((proof) => ({ ...proof, test: follow(proof.test) })) };
}
