import { expect, test } from 'vitest';
import { readFlags } from '../../src/cli/config/read.ts';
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
  const expected = covers ? { remaining: [], waived: findings } : { remaining: findings, waived: [] };
  expect(applyWaivers(findings, [{ rule, paths }])).toEqual(expected);
});

const configure = (rule) => readFlags({ waivers: [{ rule, paths: ['src'] }] });

test.each(['stubs', 'stubs/marker', 'red/hang', 'green/hang'])('the configuration may waive %s', (rule) => {
  expect(configure(rule).waivers).toEqual([{ rule, paths: ['src'] }]);
});

test.each([
  ['stubs/markers', 'Did you mean stubs/marker?'],
  ['stub/markers', 'Did you mean stubs/marker?'],
  ['stub', 'Did you mean stubs?'],
  ['stubs/marker/x', 'Did you mean stubs/marker?'],
  ['marker', 'Use one of: stubs/marker.'],
  ['green/test-removed', 'Did you mean frozen/test-removed?'],
  ['stubs/', 'Use one of: stubs/marker, stubs/placeholder, stubs/not-implemented.'],
  ['constructor', 'Use one of: red, frozen, green, stubs, tampering, hollow, secrets, bulk, checks.'],
])('a waiver of %s, which would waive nothing, is refused: %s', (rule, remedy) => {
  const message = expect.stringContaining(`"${rule}" is not a gate or gate/rule`);
  expect(() => configure(rule)).toThrow(expect.objectContaining({ message, remedy }));
});
