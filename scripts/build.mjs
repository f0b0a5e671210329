import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { bundle, bundleCommands, bundleForRequire } from './bundle.mjs';
import { GRAMMARS } from './grammars.mjs';
import { noticesFor } from './notices.mjs';

/** Each is a file of that name in src/cli/commands. What they import is loaded by all of them, so it must be light. */
const QUICK_COMMANDS = ['status'];
const ESBUILD_FILES = ['lib/main.js', 'esbuild.wasm', 'wasm_exec.js', 'wasm_exec_node.js'];

/** Shipped as they are: `{ path under dist: source }`. */
const COPIES = {
  ...GRAMMARS,
  ...Object.fromEntries(ESBUILD_FILES.map((file) => [`esbuild/${file}`, `node_modules/esbuild-wasm/${file}`])),
  'esbuild/bin/original.js': 'node_modules/esbuild-wasm/bin/esbuild',
  'esbuild/bin/esbuild': 'scripts/esbuild-launcher.cjs',
  'loopx/index.d.ts': 'src/loopx/api.ts',
};

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

// Separate bundles, since every entry point that shares code with another cuts both into more files to load.
const bundled = await Promise.all([
  bundle('angry-ralph', 'src/cli/bin.ts', { QUICK_COMMANDS: JSON.stringify([...QUICK_COMMANDS, '--version']) }),
  bundle('main', 'src/cli/main.ts'),
  bundleCommands('quick', 'src/cli/main.ts', QUICK_COMMANDS),
  bundleCommands('hook', 'src/cli/hook.ts', []),
  bundleForRequire('legacy-text', 'src/system/legacy-text.ts'),
  bundle('taken-out', 'src/phases/pipeline/opening/taken-out.ts'),
  bundle('convert', 'src/plan/specs/convert/main.ts'),
  bundle('loopx', 'src/loopx/cli/main.ts'),
  bundle('loopx/index', 'src/loopx/index.ts'),
  bundle('loopx/prelude', 'src/loopx/compiler/prelude.ts'),
  bundle('loopx/compiler', 'src/loopx/compiler/main.ts'),
]);

for (const [target, source] of Object.entries(COPIES)) cpSync(source, `dist/${target}`);
writeFileSync('dist/esbuild/package.json', '{ "type": "commonjs" }\n');
writeFileSync('dist/THIRD-PARTY-NOTICES.md', noticesFor([...bundled.flat(), ...Object.values(COPIES)]));
