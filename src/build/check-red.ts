import { readChange } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { testPrograms } from '../gates/frozen/settings/entry-points.ts';
import { compareTests, testFilesOf } from '../gates/frozen/test-changes.ts';
import { judgeIgnoredValues } from '../gates/hygiene/ignored-values.ts';
import { judgeSource } from '../gates/judge-source.ts';
import { testsNamed } from '../gates/red/contract-tests.ts';
import { judgeContractValues } from '../gates/red/contract-values.ts';
import { becameChore, staleTest } from '../gates/red/findings.ts';
import { judgeRed, type Proof } from '../gates/red/index.ts';
import { passes } from '../gates/red/on-old-code.ts';
import { isSourceCode, judgeRedScope } from '../gates/red/scope.ts';
import { testLabel } from '../gates/results/test-names.ts';
import { mergeChange } from '../system/git/trees.ts';
import { listed } from '../system/text.ts';
import type { TestRef } from '../test-runners/types.ts';
import { type Evidence, warnOfWeakEvidence } from './commands/baseline.ts';
import type { Findings } from './findings.ts';
import { enforceFrozen } from './frozen.ts';
import { runOnOldCode } from './old-code.ts';
import { withProbes } from './probe-files.ts';
import type { BuildState } from './state.ts';
import { filesOfTests } from './test-files.ts';
import type { Context, Job, Observation } from './types.ts';

const KEEPS_BEHAVIOUR =
  /\b(refactor\w*|faster|speeds? (it )?up|(same|unchanged) behaviou?r|behaviou?r (is |stays )?(unchanged|the same))\b/i;

/** Each contract has a test that can fail, the new tests do fail, and for the right reason. */
export async function checkRed(
  context: Context,
  state: BuildState,
  before: Evidence,
  findings: Findings,
): Promise<Observation> {
  const { workspace, commands, job } = context;
  findings.add(await enforceFrozen(context, state.base, 'in-red'));
  const files = await readChange(workspace.git, state.base, workspace.tree);
  const testFiles = await testFilesOf(files, testPrograms(commands.settings.test));
  findings.add(await judgeSource(files, { mayHaveStubs: true, mayRemove: () => true }));
  findings.add(judgeIgnoredValues(files, context.secrets));
  await findings.install(state);
  if (findings.refuses) return findings.refusal();

  const { added, edited, untouched: existing, unparsable } = await compareTests(files);
  const written = [...added, ...edited];
  const needsOlderTests = job.isRebuild || state.covers.length > 0 || written.length === 0;
  const now = await commands.tests(needsOlderTests ? undefined : filesOfTests(written));
  const wrong = state.disputes.filter(({ upheld }) => upheld).map(({ test }) => ({ name: test, suites: [] }));
  const isDropped = (contract: string) =>
    testsNamed(contract, wrong).length > 0 && testsNamed(contract, written).length === 0;
  const { proofs, red, ...verdict } = judgeRed({
    contracts: job.contracts.filter((contract) => !isDropped(contract)),
    covers: [...state.covers, ...(job.isRebuild ? ownOlderTests(job, state) : [])],
    before: before.suite,
    now,
    written,
    existing,
    unparsable,
    testFiles,
    mayBeGreen: job.isRebuild === true || wrong.length > 0 || cannotGoRed(job, state),
  });
  // Skip the extra run if the step is already refused, unless its source changes may be why nothing fails.
  if (verdict.findings.every(({ rule, certain }) => !certain || rule === 'nothing-red')) {
    const sources = files.filter((file) => !testFiles.includes(file) && isSourceCode(file));
    const passing = written.filter((test) => passes(test, now));
    const solved = wrong.length === 0 ? solvedTests(proofs, red, passing) : [];
    // A new file cannot be why a test fails.
    const mayMatter = sources.some(({ status }) => solved.length > 0 || (red.length > 0 && status !== 'added'));
    const onOldCode = mayMatter && (await runOnOldCode(context, state.base, sources, [...red, ...solved]));
    if (onOldCode) findings.add(judgeRedScope(sources, { red, solved }, onOldCode));
  }
  if (findings.refuses) return findings.refusal(now);

  const isChore = !job.isRebuild && wrong.length === 0 && red.length === 0 && proofs.every(({ guard }) => guard);
  if (isChore && !keepsBehaviour(job) && cannotGoRed(job, state)) findings.add([becameChore()]);
  const unjudged = job.examples?.filter(({ name }) => !wrong.some((test) => isAbout(test.name, name, proofs)));
  findings.add(await judgeContractValues(unjudged ?? [], proofs, files));
  const untouched = proofs.filter(({ guard, test }) => guard && testsNamed(test.name, written).length === 0);
  findings.add([...verdict.findings, ...staleTests(job, state, untouched, testFiles.length > 0)]);
  if (findings.refuses) return findings.refusal(now);

  warnOfWeakEvidence(commands, now);
  const guards = proofs.filter(({ guard }) => guard).map(({ test }) => testLabel(test));
  if (guards.length > 0) {
    const text = `${job.label}: already met by the existing code, and kept as guards: ${listed(guards)}.`;
    context.emit({ type: 'notice', level: 'info', text });
  }
  const { doubts, waived } = findings.sorted;
  const redFindings = { doubts: doubts.filter(({ gate }) => gate === 'red'), waived };
  return {
    kind: 'red-passed',
    proofs,
    red,
    redFindings,
    isChore: isChore || state.isChore,
    ...(await freeze(context, state)),
  };
}

/** The tests that cover the whole job, if they all pass already. */
function solvedTests(proofs: Proof[], red: TestRef[], passing: TestRef[]): TestRef[] {
  if (proofs.length === 0) return red.length === 0 ? passing : [];
  return proofs.every(({ guard }) => guard) ? proofs.map(({ test }) => test) : [];
}

/**
 * True if the plan says that behaviour stays the same, or if the builder was sent back once and still finds no failing
 * test.
 */
function cannotGoRed(job: Job, { lastFailure }: BuildState): boolean {
  const wasSentBack = lastFailure?.history.some((attempt) => attempt.includes('red/nothing-red')) ?? false;
  return !job.needsFailingTest && job.contracts.length > 0 && (keepsBehaviour(job) || wasSentBack);
}

function keepsBehaviour({ intent }: Job): boolean {
  return intent?.type ? !/^(feat|fix)$/.test(intent.type) : KEEPS_BEHAVIOUR.test(intent?.text ?? '');
}

/** A ruling overrides the contract of the test that it is about. */
function isAbout(disputed: string, contract: string, proofs: Proof[]): boolean {
  const tests = proofs.filter((proof) => proof.contract === contract).map(({ test }) => test);
  return testsNamed(disputed, [{ name: contract, suites: [] }, ...tests]).length > 0;
}

/** Freezes the tests, and reapplies any shelved code on top of them if it merges cleanly. */
async function freeze({ workspace: { git, tree } }: Context, state: BuildState) {
  const frozen = await withProbes(git, tree, state.probes, state.frozen);
  const merged = state.shelved && (await mergeChange(git, state.frozen, state.shelved.tree, frozen));
  if (merged?.conflicts.length === 0) return { frozen, tree: merged.tree, isUnshelved: true };
  return { frozen, tree: frozen, isUnshelved: false };
}

/**
 * An unedited test of a changed contract proves nothing. Uncertain if other test code changed, which may hold its
 * values.
 */
function staleTests(job: Job, state: BuildState, untouched: Proof[], hasEditedTests: boolean): GateFinding[] {
  const isVouchedFor = (contract: string) => state.covers.some((cover) => cover.contract === contract);
  return untouched
    .filter(({ contract }) => job.changedContracts?.includes(contract) && !isVouchedFor(contract))
    .map(({ contract, test }) => staleTest(contract, test, !hasEditedTests));
}

/** In a rebuild, an older test with a contract's name is no coincidence. */
function ownOlderTests(job: Job, state: BuildState): BuildState['covers'] {
  const uncovered = job.contracts.filter((contract) => !state.covers.some((cover) => cover.contract === contract));
  return uncovered.map((contract) => ({ contract, test: contract }));
}
