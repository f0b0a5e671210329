// node scripts/make-released-fixtures.mjs <a released dist/angry-ralph.js> [names of fixtures]
import { spawnSync } from 'node:child_process';
import { buildSync } from 'esbuild';

// Node 20 cannot run TypeScript.
const outfile = 'node_modules/.cache/make-released-fixtures.mjs';
buildSync({ entryPoints: ['tests/fixtures/released/make.ts'], bundle: true, platform: 'node', format: 'esm', outfile });
process.exitCode = spawnSync(process.execPath, [outfile, ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1;
