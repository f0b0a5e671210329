import { type ChangedFile, readChange } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { compareTests } from '../gates/frozen/test-changes.ts';
import { judgeDelivery } from '../gates/green/delivery.ts';
import { type GreenEvidence, judgeGreenTwice } from '../gates/green/index.ts';
import { judgeUndeclared } from '../gates/green/undeclared.ts';
import { judgeIgnoredValues } from '../gates/hygiene/ignored-values.ts';
import { judgeSource } from '../gates/judge-source.ts';
import { testsNamed } from '../gates/red/contract-tests.ts';
import { findResults } from '../gates/results/test-names.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import { isTestPath } from '../gates/source/file-kinds.ts';
import type { SuiteResult, TestRef } from '../test-runners/types.ts';
import { type Evidence, evidenceKey } from './commands/baseline.ts';
import { flakyNotes } from './commands/messages.ts';
import type { Findings } from './findings.ts';
import { enforceFrozen } from './frozen.ts';
import { proveChange, retiredTests } from './prove-change.ts';
import { type BuildState, requiredTests } from './state.ts';
import type { Context, Job, Observation } from './types.ts';

type Expectations = Omit<GreenEvidence, 'now'>;

/** Every gate, on the tree that would be committed. The cheap ones come first, and a refusal ends the round. */
export async function checkGreen(
  context: Context,
  state: BuildState,
  before: Evidence,
  findings: Findings,
): Promise<Observation> {
  const { workspace, commands, job } = context;
  const writtenByRed = await readChange(workspace.git, state.base, state.frozen);
  const frozen = job.frozenSince ? await readChange(workspace.git, job.frozenSince, state.frozen) : writtenByRed;
  const released = await releasedTests(job, state, frozen);
  const stillFrozen = frozen.filter(({ path }) => !released.some(({ file }) => file === path));
  findings.add(await enforceFrozen(context, state.frozen, stillFrozen));

  const files = await readChange(workspace.git, state.base, workspace.tree);
  const isFirstOfChange = job.kind === 'change' && !state.accepted;
  const retired = isFirstOfChange ? await retiredTests(files) : [];
  const removedByRed = [...(await compareTests(writtenByRed)).removed, ...released, ...retired];
  const mayRemove = (test: DeclaredTest) =>
    removedByRed.some(({ name, file }) => name === test.name && file === test.file);
  findings.add(await judgeSource(files, { mayHaveStubs: false, mayRemove }));
  findings.add(judgeIgnoredValues(files, context.secrets));
  if (!job.isRebuild && job.kind !== 'repair') findings.add(judgeDelivery(files, job.files));
  await findings.install(state);
  if (findings.refuses) return findings.refusal();

  const { added } = await compareTests(files);
  const moved = followMovedTests(state, added, before.suite);
  const { suite, flaky, ...tested } = await runTests(context, state, {
    required: requiredTests({ ...state, ...moved }),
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
  findings.add(tested.findings.map((finding) => (isOwed(finding) ? { ...finding, certain: true } : finding)));
  if (findings.refuses) return findings.refusal(suite);

  findings.add(judgeUndeclared(workspace.root, files));
  const failures = await commands.checks();
  findings.add([...failures].flatMap(([command, finding]) => (before.failingChecks.includes(command) ? [] : finding)));
  if (findings.refuses) return findings.refusal();

  const { failure: notStarted } = job.mustStart ? await commands.tryApp() : {};
  if (notStarted) findings.add([notStarted]);
  const proven = isFirstOfChange
    ? await proveChange(context, state, { files, before: before.suite, suite }, findings)
    : {};
  if (findings.refuses) return findings.refusal();

  // Once it is committed, this tree is the next baseline.
  const evidence = { suite, failingChecks: [...failures.keys()], testOutput: [...commands.testOutput] };
  context.evidence.set(await evidenceKey(commands, workspace.tree), evidence);
  for (const text of flakyNotes(flaky)) context.emit({ type: 'notice', level: 'warning', text });
  const { doubts, waived } = findings.sorted;
  const accepted = {
    tree: workspace.tree,
    doubts: [...state.redFindings.doubts, ...doubts],
    waived: [...state.redFindings.waived, ...waived],
    flaky: [...new Set([...(state.accepted?.flaky ?? []), ...flaky])],
  };
  return { kind: 'green-passed', accepted, frozen: state.frozen, ...moved, ...proven };
}

/** A retry first runs only the tests concerned. What is to be committed always gets the whole suite. */
async function runTests({ commands }: Context, state: BuildState, expected: Expectations) {
  const concerned = [
    ...expected.required.flatMap(({ file }) => file ?? []),
    ...(state.lastFailure?.files.filter(isTestPath) ?? []),
  ];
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

/** Where there is no red step to rewrite a test that a judge found wrong, the repair itself may. */
async function releasedTests(job: Job, state: BuildState, frozen: ChangedFile[]): Promise<DeclaredTest[]> {
  const wrong = job.kind === 'feature' ? [] : state.disputes.filter(({ upheld }) => upheld);
  if (wrong.length === 0) return [];
  const { added, edited } = await compareTests(frozen);
  return wrong.flatMap(({ test }) => testsNamed(test, [...added, ...edited]));
}
