import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { ImportKind, Plugin } from 'esbuild-wasm';
import { packagePath } from '../../system/package.ts';
import type { Inputs } from './inputs.ts';

/** A bundle has one location, but each file in it must still see its own. */
export const DEFINES = {
  'import.meta': '__loopxFile',
  __dirname: '__loopxFile.dirname',
  __filename: '__loopxFile.filename',
  'require.main': '__loopxFile.mainModule',
};

const LIBRARY_NAMES = ['loopx', 'angry-ralph/loopx'];
const INSTALLED_CODE = /\/node_modules\/.*\.([cm]?js|node)$/;
const SOURCE = /\.[cm]?([jt]sx?)$/;
const OWN_LOOKUP = 'loopx';

/** The project's own files are bundled. Installed packages stay where they are, for Node to load as usual. */
export function loopxPlugin(entry: string, inputs: Inputs): Plugin {
  return {
    name: 'loopx',
    setup(build) {
      build.onResolve({ filter: /./ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (kind === 'entry-point' || pluginData === OWN_LOOKUP || isBuiltin(path)) return undefined;
        if (LIBRARY_NAMES.includes(path)) return external(packagePath('dist', 'loopx', 'index.js'), kind);
        inputs.addImport(path, importer);
        const found = await build.resolve(path, { kind, importer, resolveDir, pluginData: OWN_LOOKUP });
        if (!INSTALLED_CODE.test(found.path)) return undefined;
        inputs.add(found.path);
        return external(found.path, kind);
      });

      build.onLoad({ filter: /./, namespace: 'file' }, ({ path }) => {
        inputs.addSource(path);
        const text = SOURCE.test(path) ? readFileSync(path, 'utf8') : '';
        if (!Object.keys(DEFINES).some((name) => text.includes(name))) return undefined;
        const mainModule = path === entry && text.includes('require.main') ? 'module' : 'undefined';
        // On the first line, so that line numbers hold.
        const own = `const __loopxFile = __loopx.describe(${JSON.stringify(path)}, ${mainModule});`;
        return { contents: own + text.replace(/^#!/, '//'), loader: 'default' };
      });
    },
  };
}

function external(path: string, kind: ImportKind) {
  return { path: kind.startsWith('require') ? path : pathToFileURL(path).href, external: true };
}
