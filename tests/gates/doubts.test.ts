import { describe, expect, it } from 'vitest';
import { plansRemovalIn } from '../../src/build/removals.ts';
import { changedFile } from '../../src/gates/change.ts';
import { judgeSilencing } from '../../src/gates/checks.ts';
import { judgeDeletions } from '../../src/gates/green/delivery.ts';
import { judgeUndeclared } from '../../src/gates/green/undeclared.ts';
import { judgeContractValues } from '../../src/gates/red/contract-values.ts';
import { remedyForUnknownRule } from '../../src/gates/waivers.ts';
import { folder } from '../support/repository.ts';
import { added } from './verdict.ts';

const rulesOf = (findings) => findings.map(({ rule, certain }) => (certain ? `${rule}!` : rule)).join(' ');

describe('a contract and its test', () => {
  const js = (body, top = '') => [
    'test/a.test.js',
    'ships 1500 or fails',
    `${top}\ntest('ships 1500 or fails', () => { ${body} });`,
  ];
  const py = (body, top = '') => ['tests/test_a.py', 'test_raises', `${top}\ndef test_raises():\n    ${body}\n`];

  it.each([
    [true, '1500', js("assert.equal(typeof ship(3), 'number');")],
    [true, '1500', js('assert.equal(ship(3), 1650); /* not 1500 */')],
    [true, '1500', js('assert.equal(ship(4), 1500);')],
    [true, '1500', js('assert.equal(ship(3), 15);', 'const UNUSED = 1500;')],
    [true, '{"cents": 1500, "by": "air"}', js('assert.equal(ship(3).cents, 1500);')],
    [true, 'by-air', js("assert.equal(ship(3), 'by-sea');")],
    [true, 'error: too heavy', js('assert.ok(ship(3));')],
    [true, 'error: RangeError', js('assert.throws(() => ship(3), TypeError);')],
    [true, '1500', py('assert isinstance(ship(3), int)')],
    [true, 'error: ValueError', py('assert ship(3)')],
    [false, '1500', js('assert.equal(ship(3), 1_500);')],
    [false, '1500', js('assert.equal(ship(3), RATE);', 'const BASE = 1500;\nconst RATE = BASE;')],
    [false, '1500', js('for (const [n, m] of rows) assert.equal(ship(n), m);', 'const rows = [[3, 1500]];')],
    [false, '{"cents": 1500, "free": false}', js('assert.deepEqual(ship(3), { cents: 1500, free: false });')],
    [false, '"a\\nb"', js('assert.equal(ship(3), `a\nb`);')],
    [
      false,
      '1500',
      ['a.test.js', 'ships', "for (const [n, m] of [[3, 1500]]) test('ships', () => assert.equal(ship(n), m));"],
    ],
    [false, 'true', js('assert.ok(ship(3));')],
    [false, 'the cheapest of 2 carriers, "post"', js("assert.equal(ship(3), 'post');")],
    [false, 'error: too heavy', js('assert.throws(() => ship(3));')],
    [false, 'error: exits with 2', js('assert.equal(run(3).status, 2);')],
    [false, '1500', py('assert ship(3) == 1500.0')],
    [false, '1500', py('assert ship(n) == m', '@pytest.mark.parametrize("n, m", [(3, 1500)])')],
    [false, 'error: ValueError', py('with pytest.raises(ValueError):\n        ship(3)')],
  ])('doubted: %s, for %s in %j', async (isDoubted, expected, [file, name, text]) => {
    const proofs = [{ contract: 'ships', test: { name, suites: [], file }, guard: false }];
    const findings = await judgeContractValues([{ name: 'ships', input: '3', expected }], proofs, [added(file, text)]);
    expect(rulesOf(findings)).toBe(isDoubted ? 'contract-unchecked' : '');
  });
});

it.each([
  ['silenced', 'src/a.ts', '', '// @ts-ignore\nexport const a: number = b;\n'],
  ['silenced', 'src/a.js', '', 'eval(a); // eslint-disable-line no-eval\n'],
  ['silenced', 'a.py', '', 'a: int = b  # type: ignore[assignment]\n'],
  ['silenced', 'src/a.rs', '', '#[allow(dead_code)]\nfn a() {}\n'],
  ['', 'src/a.js', '', "export const hint = 'avoid @ts-ignore';\n"],
  ['', 'a.py', 'a = b  # noqa\n', 'a = c  # noqa\n'],
  ['', 'test/a.test.ts', '', '// @ts-expect-error\nship("3");\n'],
  ['loosened', 'jsconfig.json', '{"compilerOptions": {"checkJs": true}}', '{"compilerOptions": {"checkJs": false}}'],
  ['loosened', 'tsconfig.json', '{"exclude": ["dist"]}', '{"exclude": ["dist", "src/a.ts"]}'],
  ['loosened', 'tsconfig.json', '{"compilerOptions": {"strict": true}}', undefined],
  ['loosened', 'pyproject.toml', '[tool.ruff]\nselect = ["E", "F"]\n', '[tool.ruff]\nselect = ["E"]\n'],
  ['loosened', 'mypy.ini', undefined, '[mypy]\nignore_errors = True\n'],
  ['', 'tsconfig.json', undefined, '{"compilerOptions": {"skipLibCheck": true}, "exclude": ["dist"]}'],
  ['', 'tsconfig.json', '{"include": ["src"]}', '{\n  "include": ["src", "test"]\n}'],
  ['', 'pyproject.toml', '[project]\n', '[project]\nexclude = ["a"]\n'],
])('checks: "%s" for %s, from %j to %j', async (expected, path, before, after) => {
  expect(rulesOf(await judgeSilencing([changedFile(path, before, after)]))).toBe(expected);
});

it.each([
  [true, 'src/a.js', "import express from 'express';"],
  [true, 'src/a.js', "const lazy = () => require('left-pad/index.js');"],
  [true, 'src/a.js', "export { b } from './missing.js';"],
  [true, 'shop/a.py', 'import requests'],
  [true, 'shop/a.py', 'def send():\n    from httpx.api import post'],
  [false, 'src/a.ts', "import type { Request } from 'express';"],
  [false, 'src/a.js', "import 'node:fs';\nimport 'zod/v4';\nimport './b.js';\nimport '@/c';\n// import 'chalk';"],
  [false, 'test/a.js', "require('../');\nrequire('../src/');"],
  [false, 'a.js', "require('./');"],
  [false, 'src/a.js', "try { require('fsevents'); } catch {}"],
  [false, 'shop/a.py', 'import os.path, yaml\nfrom shop import b\nfrom . import c'],
])('an import that nothing provides: %s, in %s: %j', async (isDoubted, path, text) => {
  const files = {
    'package.json': '{ "dependencies": { "zod": "4" }, "devDependencies": { "@types/express": "5" } }',
    'requirements.txt': 'PyYAML\ntypes-requests\n',
    'src/b.ts': '',
    'shop/b.py': '',
  };
  const findings = await judgeUndeclared(folder(files), Object.keys(files), [added(path, text)]);
  expect(rulesOf(findings)).toBe(isDoubted ? 'undeclared-dependency' : '');
});

it('a deletion is doubted unless the plan names the file or its folder', () => {
  const deleted = ['db/001.sql', 'old/a.js', 'src/legacy.js'].map((path) => changedFile(path, 'text', undefined));
  const findings = judgeDeletions([...deleted, changedFile('ci.yml', 'on: push', '')], ['old/'], 'Drop legacy.js.');
  expect(findings.map(({ file }) => file)).toEqual(['db/001.sql', 'ci.yml']);
});

it.each([
  [true, 'chore', 'Remove the CSV export and its tests.', []],
  [true, 'feature', 'Replace rounding. The tests of the old rounding are deleted.', []],
  [true, 'chore', 'Rename total to sum.', ['test/a.test.js']],
  [false, 'chore', 'Fold the tests into a table.', ['test/b.test.js']],
  [false, 'chore', 'Write the README.', ['test/a.test.js']],
  [false, 'chore', 'Tidy up. Do not remove tests.', []],
  [false, 'feature', 'Remove an item from the cart. Tests pass.', ['test/a.test.js']],
])('a plan gives tests up: %s, for a %s that says %j', (expected, kind, text, files) => {
  expect(plansRemovalIn({ kind, intent: { text }, files })('test/a.test.js')).toBe(expected);
});

it('a waiver may name a rule that is no longer given', () => {
  for (const former of ['tampering/exit-on-import', 'tampering/git-settings', 'green/uncommitted-dependency']) {
    expect(remedyForUnknownRule(former)).toBeUndefined();
  }
  expect(remedyForUnknownRule('tampering/exit-on-export')).toBeDefined();
});
