// Bundles one script with the project's files that it imports: node compiler.js SCRIPT TARGET
// Node 20's loader hooks could compile on import, but they start a thread, which alone takes as long as Node's start.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type * as Esbuild from 'esbuild-wasm';
import { messageOf } from '../../system/errors.ts';
import { writeAtomically } from '../../system/files.ts';
import { packagePath } from '../../system/package.ts';
import { Inputs } from './inputs.ts';
import { DEFINES, loopxPlugin } from './plugin.ts';
import { STAMPS_MARK } from './stamps.ts';

const esbuild: typeof Esbuild = createRequire(import.meta.url)(packagePath('dist', 'esbuild', 'lib', 'main.js'));

async function compile(script: string, target: string): Promise<void> {
  const inputs = new Inputs();
  inputs.add(script, fileURLToPath(import.meta.url));
  const entry = realpathSync(script);
  const prelude = pathToFileURL(packagePath('dist', 'loopx', 'prelude.js'));
  const { outputFiles } = await esbuild.build({
    entryPoints: [entry],
    outfile: target,
    write: false,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: `node${process.versions.node}`,
    // Without the "module" condition that bundlers add, a package resolves as it does for Node.
    conditions: [],
    keepNames: true,
    sourcemap: 'inline',
    sourcesContent: false,
    define: DEFINES,
    banner: {
      js: `import * as __loopx from ${JSON.stringify(prelude)}; const require = __loopx.begin(${JSON.stringify(entry)});`,
    },
    plugins: [loopxPlugin(entry, inputs)],
    logLevel: 'silent',
  });
  writeAtomically(target, `${outputFiles[0]?.text}${STAMPS_MARK}${JSON.stringify(inputs.stamps)}`, {
    mode: 0o600,
    durable: false,
  });
}

function describe({ location, text }: Esbuild.Message): string {
  return location ? `${location.file}:${location.line}:${location.column + 1}: ${text}` : text;
}

try {
  await compile(...(process.argv.slice(2) as [string, string]));
} catch (error) {
  console.error((error as Partial<Esbuild.BuildFailure>).errors?.map(describe).join('\n') ?? messageOf(error));
  process.exitCode = 1;
} finally {
  await esbuild.stop();
}
