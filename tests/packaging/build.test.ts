import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(path, 'utf8');
// The bundler heads each module's code with its path.
const packagesIn = (code) => [...code.matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)/gm)].map(([, name]) => name);

test('every package in the build has its licence in the notices', () => {
  const bundles = readdirSync('dist', { recursive: true }).filter((path) => /\.c?js$/.test(path));
  const bundled = new Set(bundles.flatMap((path) => packagesIn(read(`dist/${path}`))));
  const notices = read('dist/THIRD-PARTY-NOTICES.md');
  expect(bundled).toContain('zod');
  for (const name of [...bundled, 'esbuild-wasm', '@vscode/tree-sitter-wasm'])
    expect(notices).toContain(`\n## ${name} `);
  expect(notices).toContain(read('node_modules/commander/LICENSE').trim());
});

test.each([
  ['quick', ['commander', 'fastest-levenshtein', 'quick-lru', 'yaml', 'zod']],
  ['hook', ['picomatch', 'quick-lru', 'yaml', 'zod']],
])('dist/%s.cjs holds only the packages that it needs, so that it starts quickly', (name, packages) => {
  const code = read(`dist/${name}.cjs`);
  expect([...new Set(packagesIn(code))].sort()).toEqual(packages);
  // Unlike zod/mini, the full API cannot be tree-shaken.
  expect(code.includes('zod/v4/classic')).toBe(false);
});

test('the package needs no other, which a global install from git would lose', () => {
  expect(JSON.parse(read('package.json'))).not.toHaveProperty('dependencies');
});
