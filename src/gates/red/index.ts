import type { TestRef, TestResult } from '../../test-runners/types.ts';
import type { ChangedFile } from '../change.ts';
import { type GateFinding, limitPerRule } from '../finding.ts';
import { counterpartOf, loadFailuresOf } from '../results/run-evidence.ts';
import { findResults, matching, refOf, testLabel, uniqueRefs } from '../results/test-names.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { contractCandidates, mentionOf, testsNamed, testsOfContract } from './contract-tests.ts';
import { missingTest, nothingRed, runFindings, testFindings } from './findings.ts';
import { outcomeOf, type RedOutcome, type RedRun } from './outcome.ts';

interface RedEvidence extends RedRun {
  contracts: string[];
  covers: { contract: string; test: string }[];
  /** The tests that the step added or edited. */
  written: DeclaredTest[];
  /** The other tests in the files that it touched. */
  existing: DeclaredTest[];
  /** The test code that it changed. */
  testFiles?: ChangedFile[];
  mayBeGreen: boolean;
}

/** A guard is a contract that the code already meets. */
export interface Proof {
  contract: string;
  test: TestRef;
  guard: boolean;
}

interface RedVerdict {
  findings: GateFinding[];
  proofs: Proof[];
  /** The written tests that were seen to fail. */
  red: TestRef[];
}

/** Each contract has a test, and the new tests fail for the right reason. */
export function judgeRed(evidence: RedEvidence): RedVerdict {
  const written = [...evidence.written, ...undeclaredNewTests(evidence), ...onlyMentioned(evidence)];
  const outcomes = new Map<TestRef, RedOutcome>(written.map((test) => [test, outcomeOf(test, evidence)]));
  const red = written.filter((test) => outcomes.get(test)?.kind === 'red');
  const findings = runFindings(evidence);
  const pools = contractCandidates(written, evidence);
  const proofs: Proof[] = [];
  const contractTests = new Set<TestRef>();

  for (const contract of evidence.contracts) {
    const tests = testsOfContract(contract, evidence.covers, pools);
    if (tests.length === 0) findings.push(missingTest(contract, evidence.covers, testsNamed(contract, pools.older)));
    for (const test of tests) if (!outcomes.has(test)) outcomes.set(test, outcomeOfOlder(test, evidence));
    // A test that is declared in one place and reported in another, such as an inherited one, is here twice.
    const seen = tests.filter((test) => outcomes.get(test)?.kind !== 'not-run');
    for (const test of seen.length > 0 ? seen : tests) contractTests.add(test);
    const failing = tests.find((test) => outcomes.get(test)?.kind === 'red');
    const test = failing ?? tests.find((other) => outcomes.get(other)?.kind === 'passing');
    if (test) proofs.push({ contract, test: refOf(test), guard: !failing });
  }

  for (const [test, outcome] of outcomes) findings.push(...testFindings(test, outcome, contractTests.has(test)));
  const isRed = red.length > 0 || proofs.some(({ guard }) => !guard);
  if (!isRed && !evidence.mayBeGreen && !findings.some(({ certain }) => certain))
    findings.push(nothingRed(evidence.written));
  return { findings: limitPerRule(findings), proofs, red: uniqueRefs(red) };
}

/**
 * Tests that are new in the report but were not found in the source: a row added to a table, an unusual declaration.
 */
function undeclaredNewTests({ before, now, written, existing }: RedEvidence): TestRef[] {
  const known = new Set(before.flatMap(({ tests }) => tests).map(testLabel));
  const declared = new Set(written.flatMap((test) => findResults(now, test)));
  const unedited = new Set(existing.flatMap((test) => findResults(now, test)));
  const touched = new Set<string | undefined>([...written, ...existing].map(({ file }) => file));
  return now.flatMap((result) => {
    const earlier = counterpartOf(result, before);
    const isComparable = earlier?.command.run === result.command.run && earlier.runners.length > 0;
    const isNew = (test: TestResult) => {
      if (known.has(testLabel(test))) return false;
      if (isComparable && loadFailuresOf(before, test.file).length === 0) return true;
      // Without an earlier report to compare with, only the files that the step touched can have new tests.
      return (touched.has(test.file) || (!test.file && !earlier)) && !unedited.has(test);
    };
    return result.tests.filter((test) => test.status !== 'skipped' && !declared.has(test) && isNew(test));
  });
}

function onlyMentioned({ now, contracts, covers, written, testFiles = [] }: RedEvidence): DeclaredTest[] {
  if (now.every(({ runners, unread }) => runners.length > 0 && !unread)) return [];
  return contracts
    .map((contract) => covers.find((cover) => cover.contract === contract)?.test ?? contract)
    .filter((name) => testsNamed(name, [...written, ...now.flatMap(({ tests }) => tests)]).length === 0)
    .flatMap((name) => testFiles.map((file) => mentionOf(name, file)).find(Boolean) ?? []);
}

/** An unchanged test that did not run this time keeps its earlier outcome. */
function outcomeOfOlder(test: TestRef, evidence: RedEvidence): RedOutcome {
  const isUnchanged = matching(evidence.written, test).length === 0;
  const useBefore =
    isUnchanged && findResults(evidence.now, test).length === 0 && findResults(evidence.before, test).length > 0;
  return outcomeOf(test, useBefore ? { ...evidence, now: evidence.before } : evidence);
}
