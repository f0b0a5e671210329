import { posix } from 'node:path';
import type { SuiteResult, TestRef } from '../../test-runners/types.ts';
import { type ChangedFile, linesAddedTo } from '../change.ts';
import { findResults, titleFits } from '../results/test-names.ts';
import type { DeclaredTest } from '../source/declared-test.ts';

/** Where a contract's test is looked for. */
interface Candidates {
  /**
   * In order of preference: the tests that the step wrote, their reported results, and the other tests in those files.
   */
  near: TestRef[][];
  /** Only `covers` reaches these: an older test may share a contract's name by chance. */
  older: TestRef[];
  /** Written tests whose rows may be missing from the report. */
  cutShort: TestRef[];
}

export function contractCandidates(
  written: TestRef[],
  run: { existing: TestRef[]; before: SuiteResult; now: SuiteResult },
): Candidates {
  const results = written.map((test) => findResults(run.now, test));
  return {
    near: [written, results.flat(), run.existing],
    older: [...run.now, ...run.before].flatMap(({ tests }) => tests),
    cutShort: written.filter((_, index) => results[index]?.every(({ status }) => status === 'failed')),
  };
}

export function testsOfContract(
  contract: string,
  covers: { contract: string; test: string }[],
  { near, older, cutShort }: Candidates,
): TestRef[] {
  const find = (name: string, pools: TestRef[][]) => {
    for (const pool of pools) {
      const found = testsNamed(name, pool);
      if (found.length > 0) return found;
    }
    return tablesHolding(name, cutShort);
  };
  const own = covers.filter((cover) => testsNamed(cover.contract, [{ name: contract, suites: [] }]).length > 0);
  const pointedAt = own.flatMap(({ test }) => find(test, [...near, older]));
  return pointedAt.length > 0 ? pointedAt : find(contract, near);
}

/**
 * Finds tests by name, ignoring case, separators and a `test` prefix. The name may start with the file or the suites.
 */
export function testsNamed<T extends TestRef>(wanted: string, tests: T[]): T[] {
  const exact = tests.filter(({ name }) => name === wanted);
  const key = plain(wanted);
  if (exact.length > 0 || key === '') return exact;
  return tests.filter((test) => spellings(test).some((spelling) => spelling === key || `test${spelling}` === key));
}

/** We cannot parse the tests of a custom harness, so an added line that mentions the name counts as its declaration. */
export function mentionOf(name: string, file: ChangedFile): DeclaredTest | undefined {
  const wanted = plain(name);
  const line = linesAddedTo(file).find(({ text }) => plain(text).includes(wanted))?.line;
  return wanted && line ? { name, suites: [], file: file.path, line, endLine: line, fingerprint: '' } : undefined;
}

/** The tables that may hold this row, for a row that shows in no report because its file does not load yet. */
function tablesHolding<T extends TestRef>(row: string, tests: T[]): T[] {
  const title = row.split(/ > |::/).at(-1) ?? row;
  const table = row.replace(/\[.*\]$/s, '').replace(/(\bTest\w*)\/.*$/s, '$1');
  const hasWords = (name: string) => /\p{L}{2}/u.test(name.replace(/\$\{[^}]*\}|[$%]\w+/g, ''));
  const byTitle = tests.filter(({ name }) => hasWords(name) && titleFits(name, title));
  return byTitle.length > 0 ? byTitle : testsNamed(table, tests);
}

function spellings({ file, suites, name }: TestRef): string[] {
  const titles = [name, name.replace(/(\(\))?(\[.*\])?$/s, '')];
  const paths = titles.flatMap((title) => [...suites, title].map((_, index, parts) => parts.slice(index)));
  const forms = paths.flatMap((parts) => [
    parts.map(plain).join(''),
    parts.map((part) => plain(part).replace(/^test/, '')).join(''),
  ]);
  const files = file ? [file, posix.basename(file)].map(plain) : [];
  return [...forms, ...files.flatMap((prefix) => forms.map((form) => prefix + form))];
}

function plain(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}
