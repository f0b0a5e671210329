import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { listFolder, parseJson, readIfPresent } from '../system/files.ts';
import { packagePath } from '../system/package.ts';

/** For each file that was loaded, whether each of its lines of code ran. */
export type Coverage = Map<string, Map<number, boolean>>;

const Lines = z.object({ file: z.string(), ran: z.array(z.number()), missed: z.array(z.number()) });

/** Makes the runners that support it run their tests in another order. */
export const REORDERED = { ANGRY_RALPH_REORDER: '1' };

/** Node.js and Python can measure line coverage with nothing installed. */
export function canMeasure(path: string): boolean {
  return /\.([cm]?[jt]sx?|py)$/.test(path) && !/\.d\.[cm]?ts$/.test(path);
}

/** Measures the coverage of `files`. `run` must pass the variables that it receives to the processes that it starts. */
export async function measureLines<T>(
  { root, env, files }: { root: string; env: NodeJS.ProcessEnv; files: string[] },
  run: (variables: Record<string, string>) => Promise<T>,
): Promise<{ value: T; coverage: Coverage }> {
  const folder = mkdtempSync(join(env.TMPDIR ?? tmpdir(), 'angry-ralph-lines-'));
  const home = realpathSync(root);
  try {
    writeFileSync(join(folder, 'files'), files.map((file) => join(home, file)).join('\n'));
    const NODE_OPTIONS = `--require ${JSON.stringify(packagePath('runtime/node/lines.cjs'))} ${env.NODE_OPTIONS ?? ''}`;
    const value = await run({ ANGRY_RALPH_LINES: folder, NODE_OPTIONS: NODE_OPTIONS.trim() });
    return { value, coverage: readCoverage(folder, home) };
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function readCoverage(folder: string, root: string): Coverage {
  const coverage: Coverage = new Map();
  const names = listFolder(folder);
  const reports = names.filter((name) => name.endsWith('.lines'));
  // A Node.js process that was killed may have run any line. Python reports each line at once.
  const isJavaScriptKnown = !names.some((name) => name.endsWith('.unreported'));
  for (const text of reports.flatMap((name) => readIfPresent(join(folder, name))?.split('\n') ?? [])) {
    const seen = Lines.safeParse(parseJson(text)).data;
    if (!seen || !(isJavaScriptKnown || seen.file.endsWith('.py'))) continue;
    const path = relative(root, seen.file);
    const lines = coverage.get(path) ?? new Map<number, boolean>();
    coverage.set(path, lines);
    for (const line of seen.missed) lines.set(line, lines.get(line) ?? false);
    for (const line of seen.ran) lines.set(line, true);
  }
  return coverage;
}
