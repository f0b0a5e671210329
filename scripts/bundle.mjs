import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

/** Bundles a source into `dist/<name>.js`, with a chunk for each `import()`. Gives the files that went into it. */
export function bundle(name, source, define = {}) {
  return run(name, source, {
    format: 'esm',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    define,
    // CommonJS dependencies call require(), which an ES module does not have.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  });
}

/**
 * Bundles the command line with only these commands into `dist/<name>.cjs`. That starts sooner than chunks do: each
 * chunk is a trip to the disk, and an ES module's import of a built-in loads even the parts that are meant to be lazy.
 */
export function bundleCommands(name, source, commands) {
  const leaveOutOthers = (builder) =>
    builder.onResolve({ filter: /\/commands\// }, ({ path, kind }) =>
      kind === 'dynamic-import' && !commands.includes(basename(path, '.ts')) ? { external: true } : undefined,
    );
  return run(name, source, {
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.url': '__url' },
    banner: { js: "'use strict'; const __url = require('node:url').pathToFileURL(__filename).href;" },
    // The build for Node is CommonJS, which cannot be tree-shaken and loads more slowly.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    plugins: [{ name: 'leave-out-others', setup: leaveOutOthers }],
  });
}

/** Bundles a source into `dist/<name>.cjs`, for code that has to load it late without waiting. */
export function bundleForRequire(name, source) {
  return run(name, source, { format: 'cjs', outExtension: { '.js': '.cjs' } });
}

async function run(name, source, options) {
  const { version, dependencies = {} } = JSON.parse(readFileSync('package.json', 'utf8'));
  const { metafile } = await build({
    ...options,
    entryPoints: { [name]: source },
    outdir: 'dist',
    bundle: true,
    external: Object.keys(dependencies),
    platform: 'node',
    target: 'node20',
    // Its main file is a UMD module, whose require() calls a bundler cannot follow.
    alias: { ...options.alias, 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    define: { ...options.define, PACKAGE_VERSION: JSON.stringify(version) },
    metafile: true,
    logLevel: 'warning',
  });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}
