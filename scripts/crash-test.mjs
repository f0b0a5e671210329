// npm run test:crash -- [--kills 500] [--seed 1] [--per-run 10] [--workers 2] [-- flags for angry-ralph]
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';

const COPIED = [
  'package.json',
  'dist',
  'prompts',
  'runtime',
  'templates',
  'tests/support',
  'tests/e2e/safety',
  'tests/e2e/jobs',
];
const DEFAULTS = { kills: '500', seed: '1', 'per-run': '10', workers: '2' };

const { values, positionals: flags } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
  allowPositionals: true,
});
const [kills, seed, perRun, workers] = Object.keys(DEFAULTS).map((name) => {
  if (/^[1-9]\d*$/.test(values[name])) return Number(values[name]);
  console.error(`--${name} must be a whole number, 1 or more.`);
  return process.exit(2);
});

// It takes minutes, so it works on a copy that the next build cannot disturb.
process.chdir(fileURLToPath(new URL('..', import.meta.url)));
execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
const copy = realpathSync(mkdtempSync(join(tmpdir(), 'angry-ralph-crash-')));
for (const path of COPIED) cpSync(path, join(copy, path), { recursive: true });
const outfile = join(copy, 'campaign.mjs');
buildSync({
  entryPoints: ['tests/e2e/safety/crash/campaign.ts'],
  bundle: true,
  format: 'esm',
  platform: 'node',
  outfile,
});

const options = JSON.stringify({ kills, seed, perRun, workers, flags });
const { status } = spawnSync(process.execPath, [outfile, options], { cwd: copy, stdio: 'inherit' });
if (status === 0) rmSync(copy, { recursive: true, maxRetries: 3 });
else console.error(`The repositories of the runs that differed are under ${copy}.`);
process.exitCode = status ?? 1;
