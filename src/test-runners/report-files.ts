import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { decodeText } from '../system/decode.ts';
import { unlessMissing } from '../system/files.ts';
import { readJunit } from './junit.ts';
import { noOutcomes, type Report, tidyOutcomes } from './report.ts';
import { readTap } from './tap.ts';

const MAX_STDOUT_BYTES = 64 * 1024 * 1024;
const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv']);
/** Maven and Gradle write no report when there are no tests. */
const NO_TESTS = /No tests to run|:test NO-SOURCE/;

/** Call before the command runs: a file counts only if the command writes it. */
export function watchReports(pattern: string, root: string, cwd: string) {
  const isStdout = pattern === 'stdout';
  const stale = isStdout ? new Map<string, string>() : fileStamps(pattern, cwd);
  const chunks: Buffer[] = [];
  let size = 0;

  const onStdout = (chunk: Buffer) => {
    size += chunk.length;
    if (isStdout && size <= MAX_STDOUT_BYTES) chunks.push(chunk);
  };

  const parse = (text: string, source: string): Report => {
    const isXml = text.trimStart().startsWith('<');
    const outcomes = isXml ? readJunit(text) : readTap(text);
    const problems = outcomes.problems.map((problem) => `${source} ${problem}`);
    return { runner: isXml ? 'junit' : 'tap', ...tidyOutcomes({ ...outcomes, problems }, root, cwd) };
  };

  const read = (output: string): Report[] => {
    if (isStdout) {
      const text = Buffer.concat(chunks).toString();
      // A package manager prints lines of its own around the report.
      const xml = /^<\?xml(.*<\/testsuites?>|.*)/ms.exec(text)?.[0];
      const isTap = /^(TAP version|1\.\.\d|(not )?ok\b)/m.test(xml ? text.replace(xml, '') : text);
      const report = isTap ? text : xml;
      return report ? [parse(report, 'the output')] : [];
    }
    const fresh = [...fileStamps(pattern, cwd)].filter(([path, stamp]) => stale.get(path) !== stamp);
    if (fresh.length === 0 && NO_TESTS.test(output) && !/BUILD FAIL/.test(output))
      return [{ runner: 'junit', ...noOutcomes() }];
    return fresh.map(([path]) => parse(readText(path), relative(root, path)));
  };
  return { onStdout, read };
}

export function removeReports(pattern: string, cwd: string): void {
  for (const path of fileStamps(pattern, cwd).keys()) rmSync(path);
}

function readText(path: string): string {
  const bytes = readFileSync(path);
  return decodeText(bytes) ?? bytes.toString();
}

function fileStamps(pattern: string, cwd: string): Map<string, string> {
  const { base, glob } = picomatch.scan(pattern);
  const start = resolve(cwd, base);
  const isMatch = picomatch(glob || '**/*.{xml,tap}', { dot: true });
  const depth = glob === '' || glob.includes('**') ? Number.POSITIVE_INFINITY : glob.split('/').length;
  const isFile = statSync(start, { throwIfNoEntry: false })?.isFile();
  const paths = isFile ? [start] : filesUnder(start, depth).filter((path) => isMatch(relative(start, path)));
  return new Map(
    paths.sort().map((path) => {
      const { mtimeNs, ino, size } = statSync(path, { bigint: true });
      return [path, `${mtimeNs} ${ino} ${size}`];
    }),
  );
}

export function filesUnder(folder: string, depth: number): string[] {
  const entries = unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isFile()) return [path];
    return entry.isDirectory() && depth > 1 && !NOT_SEARCHED.has(entry.name) ? filesUnder(path, depth - 1) : [];
  });
}
