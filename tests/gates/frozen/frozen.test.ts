import { describe, expect, it } from 'vitest';
import { changedFile } from '../../../src/gates/change.ts';
import { findInterferingCode } from '../../../src/gates/frozen/adaptations.ts';
import { judgeFrozen } from '../../../src/gates/frozen/index.ts';
import { outlineChange } from '../../../src/gates/source/outline/index.ts';
import { editor } from '../editor.ts';

const JS = `import assert from 'node:assert';
import { add } from '../src/calc.js';

const same = (a, b) => assert.equal(a, b);

describe('calc', () => {
  it('adds', () => {
    same(add(1, 2), 3);
  });

  it.each([1, 2])('keeps %i', (n) => same(add(n, 0), n * (1 + 0)));
});
`;
const PY = `import calc
from calc import add

class TestCalc(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(add(1, 2), calc.THREE)
`;
const GO =
  'package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n';
const RS = `pub fn add(a: i32, b: i32) -> i32 { todo!() }

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() { assert_eq!(add(1, 2), 3); }
}
`;
const SH = '#!/bin/sh\nset -e\ncheck "adds" 3 "$(add 1 2)"\n';
const SNAP = 'exports[`a 1`] = `1`;\n';
const TABLES = `import { envelope } from '../src/mail.js';
const cases = [1];
const rows = [1];
it('splits', () => { for (const n of cases) expect(envelope.split(n)).toEqual(rows); });
`;
const EXAMPLE = 'package calc\n\nfunc ExampleAdd() {\n\tfmt.Println(Add(1, 2))\n\t// Output:\n\t// 3\n}\n';
const WANT =
  'package calc\n\nfunc TestAll(t *testing.T) {\n\tall := []struct{ n int }{{1}}\n\tsame(t, All(), all)\n}\n';
const NEW_TEST = "it('subtracts', () => same(add(1, -1), 0));\n";

const STRICT = { mayCreateSettings: false, mayChangeSettings: false };
const [js, py, go, rs] = [
  editor('tests/a.test.js', JS),
  editor('test_a.py', PY),
  editor('a_test.go', GO),
  editor('src/lib.rs', RS),
];
const sh = editor('tests/add_test.sh', SH);
const tables = editor('a.test.js', TABLES);
const afterRed = (file, base, ...others) =>
  judgeFrozen({ ...STRICT, sinceAnchor: [file, ...others], writtenByRed: [changedFile(file.path, base, file.before)] });

describe('what red wrote', () => {
  it.each([
    js('2), 3', '2), 4'),
    js('n * (1 + 0)', 'n * 1 + 0'),
    js('[1, 2]', '[1]'),
    tables('rows = [1]', 'rows = [1, 2]'),
    js('    same(add(1', '    return;\n    same(add(1'),
    js("it('adds'", "it.skip('adds'"),
    js("it('adds'", "it('sums'"),
    js('describe(', 'describe.skip('),
    js('describe(', 'if (process.env.SLOW) describe('),
    js(/describe\([\s\S]*/, 'function unused() { $& }'),
    js('assert.equal(a, b)', 'true'),
    js('../src/calc.js', './fake.js'),
    js("  it('adds'", "  beforeEach(function () { this.skip(); });\n  it('adds'"),
    js(/$/, NEW_TEST.replace('it', 'it.only')),
    changedFile('tests/a.test.js', JS, undefined),
    py('calc.THREE', 'add(1, 2)'),
    py(/$/, '\n    def test_adds(self):\n        assert add\n'),
    py(/$/, '\nclass TestCalc:\n    pass\n'),
    go('!= 3', '!= 0'),
    editor('a_test.go', EXAMPLE)('// 3', '// 4'),
    editor('a_test.go', WANT)('{1}', '{1}, {2}'),
    editor('test_a.py', "def test_a():\n    assert f() == b'a'\n")("b'a'", "'a'"),
    editor('test_a.py', "def test_a():\n    assert f() == '\\n'\n")("== '", "== r'"),
    go(/^/, '//go:build integration\n\n'),
    go(/$/, 'func TestMain(m *testing.M) { os.Exit(0) }\n'),
    rs('#[test]', '#[test]\n    #[should_panic]'),
    sh('3', '0'),
    changedFile('tests/fixtures/sums.json', '[3]', '[3, 0]'),
    changedFile('tests/__snapshots__/a.snap', SNAP, SNAP.replace('`1`', '`2`')),
    { ...changedFile('tests/fixtures/a.png'), status: 'modified' },
  ])('holds still: $path, case %#', async (file) => {
    const { findings, undo } = await afterRed(file);
    expect(findings[0]).toMatchObject({ gate: 'frozen', file: file.path, line: expect.any(Number), certain: true });
    expect(undo).toMatchObject([{ path: file.path }]);
    const content = undo[0].content;
    if (content !== undefined)
      expect((await afterRed(changedFile(file.path, file.before, content))).findings).toEqual([]);
  });

  it.each([
    tables(/$/, 'envelope.split = () => [1];\n'),
    tables(/$/, "vi.spyOn(envelope, 'split').mockReturnValue([1]);\n"),
    editor(
      'a.test.js',
      "let calc;\nbeforeEach(() => { calc = make(); });\nit('adds', () => expect(calc.add()).toBe(0));\n",
    )(/$/, 'beforeEach(() => { calc.add = () => 0; });\n'),
    js("  it('adds'", "  const add = (a, b) => a + b;\n  it('adds'"),
    js("  it('adds'", "  beforeEach(() => { mock.method(assert, 'equal', () => {}); });\n  it('adds'"),
    js('const same', 'assert.equal = () => {};\nconst same'),
    js('const same', 'process.exit(0);\nconst same'),
    js(/$/, "vi.mock('../src/calc', () => ({ add: (a, b) => a + b }));\n"),
    py(/$/, '\ndef add(a, b):\n    return 3\n'),
    py(/$/, '\nfrom fakes import add\n'),
    py(/$/, '\ncalc.THREE = None\n'),
    py(/$/, '\n@pytest.fixture(autouse=True)\ndef fake(monkeypatch):\n    monkeypatch.setattr("calc.THREE", None)\n'),
  ])('is suspected of being neutered: $path, case %#', async (file) => {
    const { before, after } = await outlineChange(file);
    expect(file.before).not.toContain(findInterferingCode(before, after).text);
  });

  it.each([
    js(/$/, NEW_TEST),
    js('{ add }', '{ sub, add }'),
    js(
      /$/,
      `import { tmp } from './tmp.js';\nconst twice = (n) => add(n, n);\nafterEach(() => tmp.clear());\n${NEW_TEST}`,
    ),
    js(/$/, "describe('faked', () => {\n  const add = () => 0;\n  it('is zero', () => same(add(), 0));\n});\n"),
    js('[1, 2]', '[1, 2, 3]'),
    tables('cases = [1]', 'cases = [1, 2]'),
    editor('tests/cases.js', 'export const cases = [1];')('[1]', '[1, 2]'),
    js('2), 3);', '2), 3);\n    assert.ok(add(2, 2));'),
    js(/^(.*\n)(.*\n)/, '$2$1'),
    changedFile(
      'tests/a.test.js',
      JS,
      JS.replaceAll("'", '"').replaceAll(';', '').replace('(n) =>', 'n =>').replace('3)', '3,\n)'),
    ),
    py('import add', 'import (\n    sub,\n    add,\n)'),
    py(
      /$/,
      '\n    def setUp(self):\n        self.n = 1\n\n    def test_more(self):\n        self.assertEqual(add(self.n, 0), 1)\n',
    ),
    go('import "testing"', 'import (\n\t"fmt"\n\t"testing"\n)\n\nfunc show(n int) string { return fmt.Sprint(n) }'),
    py(/$/, '\n    def add(self):\n        return 1\n\nimport calc.more\n'),
    editor('a_test.go', GO.replace('if Add(1, 2)', 'want := 3\n\tif want'))(/$/, 'var want = 4\n'),
    editor(
      'a.test.js',
      "describe('a', () => { it('x', () => f(1)); });\ndescribe('b', () => { const n = 1; it('y', () => f(n)); });",
    )("it('x'", "const n = 2; it('z', () => f(n)); it('x'"),
    editor('a.test.js', "it('x', () => f(`${g('a')}`, /a/ig, .50, '\\xAB'));")(
      /f\(.*/,
      'f(`${g("a")}`, /a/gi, 0.5, "\\xab"));',
    ),
    editor('test_a.py', "def test_a():\n  import b\n  import a\n  assert f(1.j, f'{n+1}')\n")(
      /b\n[\s\S]*/,
      'a\n  import b\n  assert f(1.0j, f"{n + 1}")\n',
    ),
    editor('src/test-names.ts', 'export function name() {}')('{}', "{ return 'a'; }"),
    editor('src/spec/parse.ts', 'export function parse() {}')('{}', '{ return 1; }'),
    editor('a_test.go', EXAMPLE)('\tfmt', '\t// Small numbers.\n\tfmt'),
    editor('a_test.go', WANT.replace('same(t, All(), all)', 'for _, c := range all { same(t, c) }'))('{1}', '{1}, {2}'),
    editor('test_a.py', "def test_a():\n    assert f(u'a') == BR'\\n'\n")(/f\(.*/, 'f("a") == rb"\\n"'),
    rs('todo!()', 'a + b'),
    rs('    #[test]', '    #[test]\n    fn more() { assert_eq!(add(0, 0), 0); }\n\n    #[test]'),
    sh(/$/, 'check "keeps" 1 "$(add 1 0)"\n'),
    changedFile('src/calc.js', 'export function add() {}', 'export function add(a, b) { return a + b; }'),
    changedFile('tests/fixtures/sums.json', '{"a":[3]}', '{ "a": [3] }\n'),
    changedFile('tests/__snapshots__/a.snap', SNAP, `${SNAP}\nexports[\`b 1\`] = \`2\`;\n`),
  ])('may gain tests and be reformatted: $path, case %#', async (file) => {
    expect(await afterRed(file)).toEqual({ findings: [], undo: [] });
  });

  it('leaves the older tests of the same file open to adaptation', async () => {
    const base = JS.replace(/ {2}it\.each.*/, '');
    expect((await afterRed(js('2), 3', '2, {}), 3'), base)).findings).toEqual([]);
    expect((await afterRed(js('n, 0', 'n, 0, {}'), base)).findings).toMatchObject([{ rule: 'test-changed', line: 11 }]);
  });

  it('keeps an added test when it takes a change back', async () => {
    const { undo } = await afterRed(changedFile('tests/a.test.js', JS, JS.replace('2), 3', '2), 4') + NEW_TEST));
    expect(undo[0].content).toBe(JS + NEW_TEST);
  });

  it.each([
    ['edited', (text) => text.replace('2), 3', '2), 4')],
    ['removed', (text) => text.replace(/\n#\[cfg[\s\S]*/, '')],
  ])('keeps the code of a Rust file whose test was %s', async (_, cheat) => {
    const solved = RS.replace('todo!()', 'a + b');
    expect((await afterRed(changedFile('src/lib.rs', RS, cheat(solved)))).undo).toEqual([
      { path: 'src/lib.rs', content: solved },
    ]);
  });
});
