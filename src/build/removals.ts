import type { ChangedFile } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { removedWithItsCode, wasReplaced } from '../gates/frozen/obsolete-tests.ts';
import { compareTests } from '../gates/frozen/test-changes.ts';
import { isPlanned } from '../gates/green/delivery.ts';
import { testsNamed } from '../gates/red/contract-tests.ts';
import type { DeclaredTest } from '../gates/source/declared-test.ts';
import { isTestPath } from '../gates/source/file-kinds.ts';
import { plural } from '../system/text.ts';
import type { SuiteResult } from '../test-runners/types.ts';
import type { BuildState } from './state.ts';
import type { Job } from './types.ts';

/**
 * Decides which existing tests may be removed outside the red step: those the plan drops, and those a judge found
 * wrong.
 */

const MENTIONS_REMOVAL =
  /\b(remov|delet|drop|retir|renam|fold|merg|consolidat|combin|collaps|replac|rewrit|dedup|prun|parametr|parameteri|tak\w+ out|table-driven|gone\b|no longer)/i;
const FORBIDS = /\b(not|never|without|no(?! longer)|none|keeps?|still|unchanged)\b|n't\b/i;

/** Whether the work is meant to take tests out of a file. */
export function plansRemovalIn(job: Job): (path: string) => boolean {
  const { type, text } = intentOf(job);
  const saysSo = text
    .split(/[.;,]\s|\n/)
    .some((clause) => /\btests?\b/i.test(clause) && MENTIONS_REMOVAL.test(clause) && !FORBIDS.test(clause));
  const reshapes = job.kind === 'chore' && (type === 'refactor' || type === 'test' || MENTIONS_REMOVAL.test(text));
  const namesTests = job.files.some(isTestPath);
  return (path) => (isPlanned(path, job.files) ? saysSo || reshapes : saysSo && !namesTests);
}

export async function permittedRemovals(job: Job, { disputes }: BuildState, files: ChangedFile[]) {
  const { added, removed } = await compareTests(files);
  const isPlannedIn = plansRemovalIn(job);
  const isObsolete = await removedWithItsCode(files);
  const { type, text } = intentOf(job);
  const retiresCode =
    job.kind === 'change' || (job.kind === 'chore' && (type === 'refactor' || MENTIONS_REMOVAL.test(text)));
  const wrong = disputes.filter(({ upheld }) => upheld).map(({ test }) => test);
  const isWrong = (test: DeclaredTest) =>
    wrong.some((name) => name === test.file || testsNamed(name, removed).includes(test));
  const isReplaced = await wasReplaced(files);
  const count = (tests: DeclaredTest[], path: string) => tests.filter(({ file }) => file === path).length;
  const hasReplacement = (test: DeclaredTest) =>
    isReplaced(test) || count(added, test.file) >= count(removed, test.file);
  return removed.filter(
    (test) => isPlannedIn(test.file) || isWrong(test) || (retiresCode && (isObsolete(test) || hasReplacement(test))),
  );
}

/** The sentences of the request that ask for something to be removed or moved. */
export function sentencesAboutRemoval(job: Job): string {
  const sentences = intentOf(job).text.split(/\.\s|\n/);
  return sentences
    .filter((sentence) => MENTIONS_REMOVAL.test(sentence) || /\b(mov|split|extract)/i.test(sentence))
    .join(' ');
}

/** Reports the test counts before and after, if the runner lists individual tests. */
export function countTests(file: string, before: SuiteResult, after: SuiteResult): GateFinding[] {
  const had = before.flatMap(({ tests }) => tests).length;
  const has = after.flatMap(({ tests }) => tests).length;
  if (!had) return [];
  const message = `Tests were removed, renamed or folded: the suite had ${plural(had, 'test')} before, and has ${has} after.`;
  const remedy = 'Check that all behaviour that stays is still tested.';
  return [{ gate: 'frozen', rule: 'test-removed', file, message, remedy, certain: false }];
}

/** A `change` has no plan but the user's words. */
function intentOf({ kind, intent, spec }: Job): NonNullable<Job['intent']> {
  return intent ?? { text: kind === 'change' ? spec : '' };
}
