import { extname } from 'node:path';
import { listed } from '../../system/text.ts';
import type { Coverage } from '../../test-runners/lines.ts';
import { type ChangedFile, linesAddedTo } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { doubt } from './findings.ts';

/** This many uncovered lines in a row suggest an untested feature rather than an error path. */
export const LONG_GAP_LINES = 10;
const NO_CODE = /^\W*$|^\s*(\/\/|\/?\*|#)/;

/** Reports added lines that no test ran. A language counts as measured only if one of its `testFiles` has coverage. */
export function judgeCoverage(
  sources: ChangedFile[],
  coverage: Coverage,
  testFiles: string[],
  who: string,
): GateFinding[] {
  const isPython = (path: string) => extname(path) === '.py';
  const measured = new Set(testFiles.filter((path) => coverage.has(path)).map(isPython));
  return sources.flatMap((file) => {
    const { path } = file;
    const ran = coverage.get(path);
    const code = linesAddedTo(file).filter(({ line, text }) => !NO_CODE.test(text) && (ran?.has(line) ?? true));
    if (!measured.has(isPython(path)) || code.length === 0) return [];
    // A file that was never loaded may contain only types, or run in a browser.
    if (!ran)
      return code.length < LONG_GAP_LINES ? [] : doubt('untested-lines', `${who} was seen to load this file.`, path);
    const stretches: number[][] = [];
    for (const [index, { line }] of code.entries()) {
      if (ran.get(line)) continue;
      const last = stretches.at(-1);
      if (last && last.at(-1) === code[index - 1]?.line) last.push(line);
      else stretches.push([line]);
    }
    const long = stretches.find(({ length }) => length >= LONG_GAP_LINES);
    const spans = stretches.map((lines) => (lines.length > 1 ? `${lines[0]}-${lines.at(-1)}` : `${lines[0]}`));
    const message = `${who} ran these added lines: ${listed(spans, 30)}.`;
    return stretches[0]
      ? doubt(long ? 'untested-code' : 'untested-lines', message, path, (long ?? stretches[0])[0])
      : [];
  });
}
