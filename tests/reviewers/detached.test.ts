import { expect, it } from 'vitest';
import { changedFile } from '../../src/gates/change.ts';
import { findDetachedTest } from '../../src/gates/hollow/detached.ts';

const js = (body) => ['a.test.js', `test('it', () => { ${body} });`];
const py = (body) => ['test_a.py', `class TestA(unittest.TestCase):\n    def test_it(self):\n        ${body}\n`];
const go = (body) => ['a_test.go', `package a\nfunc TestIt(t *testing.T) { ${body} }\n`];
const find = ([path, content]) => findDetachedTest(changedFile(path, undefined, content));

it.each([
  [js("assert.fail('trust me');")],
  [js('expect(1).toBe(2);')],
  [js("throw new Error('a bug');")],
  [py('self.assertEqual(1, 2)')],
  [go('t.Fatal("a bug")')],
])('finds that %j tries no code', async (file) => {
  expect(await find(file)).toMatch(/it$/i);
});

it.each([
  [js('expect(toCents(1)).toBe(100);')],
  [js('assert.equal(LIMIT, 3);')],
  [js("assert.ok(await import('../src/a.js'));")],
  [js('assert.equal(this.total, 3);')],
  [py('self.assertEqual(self.total, 3)')],
  [py('self.assertRounds(2.6, 3)')],
])('leaves %j alone', async (file) => {
  expect(await find(file)).toBeUndefined();
});
