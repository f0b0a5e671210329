import { expect, test } from 'vitest';
import { applyWaivers } from '../../src/gates/waivers.ts';

const finding = (file) => ({ gate: 'stubs', rule: 'marker', file, message: 'A.', remedy: 'B.', certain: true });

test.each([
  ['stubs', ['src/a.js'], 'src/a.js', true],
  ['stubs/marker', ['src/**'], 'src/.hidden/a.js', true],
  ['stubs', ['src'], 'src/deep/a.js', true],
  ['stubs', ['./src/'], 'src/a.js', true],
  ['stubs', ['.'], 'a.js', true],
  ['stubs', ['packages/*'], 'packages/a/b.js', true],
  ['stubs', ['node_modules'], 'node_modules/', true],
  ['stubs', ['app/(shop)/[id]'], 'app/(shop)/[id]/page.tsx', true],
  ['stubs', ['**'], undefined, true],
  ['stubs', ['src'], undefined, false],
  ['stubs', ['src'], 'src2/a.js', false],
  ['stubs', ['*.js'], 'src/a.js', false],
  ['stubs', ['src', '!src/core'], 'src/core/a.js', false],
  ['stubs', ['!src'], 'lib/a.js', false],
  ['stubs', [], 'a.js', false],
  ['stubs', [''], 'a.js', false],
  ['stubs/placeholder', ['**'], 'a.js', false],
  ['secrets', ['**'], 'a.js', false],
])('%s on %j covers %s: %s', (rule, paths, file, covers) => {
  const findings = [finding(file)];
  const expected = covers ? { standing: [], waived: findings } : { standing: findings, waived: [] };
  expect(applyWaivers(findings, [{ rule, paths }])).toEqual(expected);
});
