import { posix } from 'node:path';
import type { TestRef } from '../test-runners/types.ts';
import { titleFits } from './test-names.ts';

/** The tests that go by this name, give or take case, separators, a `test` prefix, and their suites and file. */
export function testsNamed<T extends TestRef>(wanted: string, tests: T[]): T[] {
  const exact = tests.filter(({ name }) => name === wanted);
  const key = plain(wanted);
  if (exact.length > 0 || key === '') return exact;
  return tests.filter((test) => spellings(test).some((spelling) => spelling === key || `test${spelling}` === key));
}

/** The tables that may hold this row, for a row that shows in no report because its file does not load yet. */
export function tablesHolding<T extends TestRef>(row: string, tests: T[]): T[] {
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
