import type { ChangedFile } from '../change.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { plain } from './contract-tests.ts';

/** A harness of the project's own declares its tests in ways that no reader knows. There, a line that names one has to do. */
export function mentionOf(name: string, { path, after = '', addedLines }: ChangedFile): DeclaredTest | undefined {
  const wanted = plain(name);
  const line =
    after.split('\n').findIndex((text, index) => addedLines.has(index + 1) && plain(text).includes(wanted)) + 1;
  return wanted && line ? { name, suites: [], file: path, line, endLine: line, fingerprint: '' } : undefined;
}
