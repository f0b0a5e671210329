import { readChange } from '../../gates/change.ts';
import type { GateFinding } from '../../gates/finding.ts';
import { testPrograms } from '../../gates/frozen/settings/entry-points.ts';
import { compareTests, testFilesOf } from '../../gates/frozen/test-changes.ts';
import { judgeIncidents } from '../../gates/hygiene/incidents.ts';
import { judgeSource } from '../../gates/judge-source.ts';
import { testsNamed } from '../../gates/red/contract-tests.ts';
import { staleTest } from '../../gates/red/findings.ts';
import { judgeRed, type Proof } from '../../gates/red/index.ts';
import { judgeRedScope } from '../../gates/red/scope.ts';
import { testLabel } from '../../gates/results/test-names.ts';
import { sortFindings } from '../../gates/sort-findings.ts';
import { listed } from '../../system/text.ts';
import { update } from '../../system/update.ts';
import type { Cycle, CycleState } from './cycle.ts';
import { enforceFrozen } from './frozen.ts';
import type { Verdict } from './setback.ts';

/** Each contract has a test that can fail, the new tests do fail, and for the right reason. */
export async function judgeRedStep(cycle: Cycle): Promise<Verdict> {
  const { run, bench, job, state } = cycle;
  const { workspace, session, settings } = run;
  const before = await bench.baseline();
  await workspace.show(state.tree);

  const findings: GateFinding[] = [
    ...judgeIncidents(state.pending?.incidents ?? []),
    ...(await enforceFrozen(cycle, state.base, [])),
  ];
  const files = await readChange(workspace.git, state.base, workspace.tree);
  const testFiles = await testFilesOf(files, testPrograms(bench.commands));
  findings.push(
    ...(await judgeSource(files, { mayHaveStubs: true, mayRemove: () => true })),
    ...(await judgeRedScope(files.filter((file) => !testFiles.includes(file)))),
  );
  const sorted = () => sortFindings(findings, settings.waivers);
  if (sorted().blocking.length === 0) findings.push(...(await bench.install(job.section)));
  if (sorted().blocking.length > 0) return sorted();

  const { added, edited, untouched: existing, unparsable } = await compareTests(files);
  const written = [...added, ...edited];
  const needsOlderTests = job.isRebuild || state.covers.length > 0 || written.length === 0;
  const now = await bench.tests(
    job.section,
    needsOlderTests ? undefined : [...new Set(written.map(({ file }) => file))],
  );
  const wrong = state.disputes.filter(({ upheld }) => upheld).map(({ test }) => ({ name: test, suites: [] }));
  const isDropped = (contract: string) =>
    testsNamed(contract, wrong).length > 0 && testsNamed(contract, written).length === 0;
  const { proofs, red, ...verdict } = judgeRed({
    contracts: job.contracts.filter((contract) => !isDropped(contract)),
    covers: [...state.covers, ...(job.isRebuild ? ownOlderTests(cycle) : [])],
    before: before.suite,
    now,
    written,
    existing,
    unparsable,
    testFiles,
    mayBeGreen: job.isRebuild === true || wrong.length > 0,
  });
  const untouched = proofs.filter(({ guard, test }) => guard && testsNamed(test.name, written).length === 0);
  findings.push(
    ...verdict.findings,
    ...staleTests(cycle, untouched, testFiles.length > 0),
    ...judgeIncidents(bench.incidents.splice(0)),
  );

  const { blocking, doubts, waived } = sorted();
  if (blocking.length > 0) return { blocking, output: now.map(({ output }) => output).join('\n') };
  update(state, { proofs, red, redFindings: { doubts: doubts.filter(({ gate }) => gate === 'red'), waived } });
  bench.noticeWeakEvidence(now);
  const guards = proofs.filter(({ guard }) => guard).map(({ test }) => testLabel(test));
  if (guards.length > 0)
    session.notice('info', `${job.label}: already met by the existing code, and kept as guards: ${listed(guards)}.`);
  return { blocking };
}

/** The old test of a changed contract proves nothing. Where other test code changed, it may read its values from there. */
function staleTests({ job, state }: Cycle, untouched: Proof[], hasEditedTests: boolean): GateFinding[] {
  const isVouchedFor = (contract: string) => state.covers.some((cover) => cover.contract === contract);
  return untouched
    .filter(({ contract }) => job.changedContracts?.includes(contract) && !isVouchedFor(contract))
    .map(({ contract, test }) => staleTest(contract, test, !hasEditedTests));
}

/** In a rebuild, an older test with a contract's name is no coincidence. */
function ownOlderTests({ job, state }: Cycle): CycleState['covers'] {
  const uncovered = job.contracts.filter((contract) => !state.covers.some((cover) => cover.contract === contract));
  return uncovered.map((contract) => ({ contract, test: contract }));
}
