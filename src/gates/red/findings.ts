import type { CommandResult, TestRef } from '../../test-runners/types.ts';
import type { GateFinding } from '../finding.ts';
import { commandName, excerpt, failedToLoadBefore, lineIn, loadFailuresOf } from '../results/run-evidence.ts';
import { testLabel } from '../results/test-names.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { faultOf, type RedOutcome, type RedRun } from './outcome.ts';

const REMEDIES = {
  'no-test-command': 'Add what the test command needs in order to start, or say that you are blocked.',
  hang: 'Make every test end by itself, and close the timers, servers and processes that it opens.',
  incomplete: 'Let the runner finish: nothing may end the process while tests load or run.',
  'broken-test': 'Fix it, so that it fails only on an assertion or on code that does not exist yet.',
  'missing-test': 'Write a test with that name, or name the test that checks it in `covers`.',
  skipped: 'Remove the skip or todo marker, so that it runs.',
  inverted: 'Remove the marker and assert the behaviour that is wanted, or have `should_panic` name the message.',
  focused: 'Remove the `only` marker.',
  'not-run': 'Name and place it like the tests that the test command already runs.',
  'unknown-name': 'Import or define the name, unless the solution is meant to provide it.',
  'stale-test': 'Bring the test in line with it. If it checks the new values already, name it in `covers`.',
  'nothing-red': 'Write a test that fails until the behaviour exists, and leave the solution to the next step.',
};

const WRONG_REASONS = {
  hang: ['hang', 'times out'],
  exit: ['incomplete', 'ends the process'],
  broken: ['broken-test', 'fails on a mistake of its own'],
} as const;

type Place = Pick<GateFinding, 'file' | 'line'>;

function finding(
  rule: keyof typeof REMEDIES,
  message: string,
  { file, line }: Place = {},
  certain = true,
): GateFinding {
  return { gate: 'red', rule, file, line, message, remedy: REMEDIES[rule], certain };
}

export function runFindings(run: RedRun & { written: DeclaredTest[] }): GateFinding[] {
  if (run.now.length === 0)
    return [finding('no-test-command', 'There is no test command, so no test was seen to fail.')];
  const writtenFailures = new Set(run.written.flatMap(({ file }) => loadFailuresOf(run.now, file)));
  const broken = run.now
    .flatMap(({ loadFailures }) => loadFailures)
    .filter(
      (failure) =>
        failure.cause === 'broken' && (writtenFailures.has(failure) || !failedToLoadBefore(failure, run.before)),
    );
  return [
    ...run.now.flatMap((result) => commandFinding(result, run) ?? []),
    ...broken.map(({ file, message }) => {
      const line = lineIn(message, file) ?? run.unparsable.find((hint) => hint.file === file)?.line;
      return finding('broken-test', `The tests do not load, and missing code is not the cause:${excerpt(message)}`, {
        file,
        line,
      });
    }),
  ];
}

function commandFinding(result: CommandResult, run: RedRun): GateFinding | undefined {
  const fault = faultOf(result, run);
  if (!fault) return undefined;
  const what = {
    'no-test-command': 'cannot start',
    hang: `timed out (${result.incomplete ?? 'no runner reported'})`,
    incomplete: `gave no complete report (${result.incomplete ?? 'no runner reported'})`,
    'broken-test': 'fails before any test can',
  }[fault];
  const place = fault === 'broken-test' ? run.unparsable[0] : undefined;
  return finding(fault, `${commandName(result)} ${what}, which is not red.${excerpt(result.output)}`, place);
}

/** A helper can be mistaken for a test in the source, so most findings are certain only for a contract's test. */
export function testFindings(
  test: TestRef & Partial<DeclaredTest>,
  outcome: RedOutcome,
  isContract: boolean,
): GateFinding[] {
  const say = (rule: keyof typeof REMEDIES, what: string, certain: boolean) => [
    finding(rule, `The test "${test.name}" ${what}`, test, certain),
  ];
  if (test.marker === 'only') return say('focused', 'is marked `only`, which shuts out other tests.', true);
  switch (outcome.kind) {
    case 'skipped':
      return say('skipped', 'is skipped, which is not red.', isContract);
    case 'inverted':
      return say('inverted', 'is marked as expected to fail, which turns its result around.', isContract);
    case 'not-run':
      return say('not-run', 'is not among those that the test command ran.', isContract);
    case 'wrong-reason': {
      const [rule, what] = WRONG_REASONS[outcome.reason];
      return say(rule, `${what}, which is not red:${excerpt(outcome.message)}`, true);
    }
    case 'red':
      if (outcome.reason !== 'unknown-name') return [];
      return say('unknown-name', `fails on a name that is not defined:${excerpt(outcome.message)}`, false);
    default:
      return [];
  }
}

export function missingTest(
  contract: string,
  covers: { contract: string; test: string }[],
  [sameName]: TestRef[],
): GateFinding {
  const pointer = covers.find((cover) => cover.contract === contract);
  const detail = pointer ? `: \`covers\` names "${pointer.test}", and there is no such test` : '';
  const older = sameName ? ` The older ${testLabel(sameName)} counts only if \`covers\` names it.` : '';
  return finding('missing-test', `The contract "${contract}" has no test${detail}.${older}`);
}

export function staleTest(contract: string, { file }: TestRef, certain: boolean): GateFinding {
  return finding('stale-test', `The contract "${contract}" has changed, and its test has not.`, { file }, certain);
}

export function nothingRed([first]: DeclaredTest[]): GateFinding {
  const message = first
    ? 'No new test was seen to fail, so none shows that anything is missing.'
    : 'No test was written.';
  return finding('nothing-red', message, first);
}

export function becameChore(): GateFinding {
  const message = 'Every contract held before the work, so it was built as a chore, and no test shows the change.';
  return { ...finding('nothing-red', message, {}, false), remedy: 'Check that it does what was asked.' };
}
