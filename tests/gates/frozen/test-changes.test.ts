import { describe, expect, it } from 'vitest';
import { changedFile } from '../../../src/gates/change.ts';
import { judgeOlderTests } from '../../../src/gates/frozen/older-tests.ts';
import { compareTests } from '../../../src/gates/frozen/test-changes.ts';
import { editor } from '../editor.ts';

const JS = `import { add } from '../src/calc.js';
const numbers = { one: 1 };
describe('calc', () => {
  it('adds', () => {
    const sum = add(numbers.one, 2);
    expect(sum).toBe(3);
  });
  it.each([[1], [2]])('keeps %i', (n) => expect(add(n, 0)).toEqual([n]));
});
`;
const PY = `import pytest

class TestCalc:
    def test_adds(self):
        assert add(1, 2) == 3

def test_keeps():
    assert add('a', '') == 'a'
`;
const GO = `package calc

func TestAdd(t *testing.T) {
	cases := []struct{ a, want int }{{1, 1}}
	for _, c := range cases {
		if Add(c.a, 0) != c.want { t.Fail() }
	}
	t.Run("negative", func(t *testing.T) { if Add(-1, 0) != -1 { t.Fail() } })
}
`;
const RS = `pub fn add(a: i32) -> i32 { a }
#[cfg(test)]
mod tests {
    #[test]
    fn adds() { assert_eq!(add(1), 1); }
}
`;
const JAVA = 'class CalcTest {\n  @Test\n  void adds() { assertEquals(3, add(1, 2)); }\n}\n';
const RB = "RSpec.describe Calc do\n  it 'adds' do\n    expect(add(1, 2)).to eq(3)\n  end\nend\n";
const CS =
  'public class CalcTests\n{\n    [Fact]\n    public void Adds()\n    {\n        Assert.Equal(3, Add(1, 2));\n    }\n}\n';
const BATS = '@test "adds" {\n  run add 1 2\n  [ "$output" = 3 ]\n}\n';

const [js, py, go, rs] = [
  editor('a.test.js', JS),
  editor('test_a.py', PY),
  editor('a_test.go', GO),
  editor('src/lib.rs', RS),
];
const [java, rb, cs, bats] = [
  editor('CalcTest.java', JAVA),
  editor('spec/a_spec.rb', RB),
  editor('CalcTests.cs', CS),
  editor('test/a.bats', BATS),
];
const judge = (...files) => judgeOlderTests(files, { mayRemove: () => false });
const titles = (tests) => tests.map(({ suites, name }) => [...suites, name].join(' > '));

describe('compareTests', () => {
  it.each([
    ['a.test.js', JS, ['calc > adds', 'calc > keeps %i']],
    [
      'a.test.ts',
      "test('a', { timeout: 1 }, async (t) => { await t.test(`b ${n}`, () => /x/.test('x')); });",
      ['a', 'a > b ${n}'],
    ],
    ['a.test.ts', "describe.each`a`('$a', () => { test.concurrent.for([1])('b', run); });", ['$a > b']],
    ['test/run.js', "function testAdds() {}\ncheck('subtracts', () => {});", ['testAdds', 'subtracts']],
    ['test_a.py', PY, ['TestCalc > test_adds', 'test_keeps']],
    [
      'test_a.py',
      '@pytest.mark.usefixtures("db")\n@pytest.mark.property\ndef test_saves():\n    assert f()\n',
      ['test_saves'],
    ],
    ['a_test.go', GO, ['TestAdd', 'TestAdd > negative']],
    ['src/lib.rs', RS, ['tests > adds']],
    ['tests/a.rs', '#[tokio::test(flavor = "multi_thread")]\nasync fn waits() {}', ['waits']],
    ['CalcTest.java', JAVA, ['CalcTest > adds']],
    ['spec/a_spec.rb', RB, ['Calc > adds']],
    ['CalcTests.cs', CS, ['CalcTests > Adds']],
    ['test/a.bats', BATS, ['adds']],
    ['tests/a.sh', 'test_adds() {\n  true\n}\ncheck "subtracts" 1 "$(sub 2 1)"\n', ['test_adds', 'subtracts']],
  ])('finds the tests in %s', async (path, text, expected) => {
    expect(titles((await compareTests([changedFile(path, undefined, text)])).added)).toEqual(expected);
  });

  it('tells edited from untouched, and gives lines and markers', async () => {
    const { edited, untouched } = await compareTests([js("it('adds'", "it.skip('adds'")]);
    expect(edited).toMatchObject([{ name: 'adds', file: 'a.test.js', line: 4, endLine: 7, marker: 'skip' }]);
    expect(titles(untouched)).toEqual(['calc > keeps %i']);
  });

  it('does not take a moved test for a removed one', async () => {
    const files = [
      changedFile('a.test.js', JS, undefined),
      changedFile('b.test.js', undefined, JS.replace("'calc'", "'sums'")),
    ];
    expect(await compareTests(files)).toMatchObject({ added: [], edited: [], removed: [] });
    expect(await judge(...files)).toEqual([]);
  });

  it('reports a test file that no longer parses', async () => {
    expect((await compareTests([py('== 3', '== = 3')])).unparsable).toEqual([{ file: 'test_a.py', line: 5 }]);
  });
});

describe('judgeOlderTests', () => {
  it.each([
    ['test-removed', js(/ {2}it\.each.*/, '')],
    ['test-removed', js('  it.each', '  // it.each')],
    ['test-removed', py('def test_keeps', 'def _test_keeps')],
    ['test-removed', go(/\tt\.Run.*/, '')],
    ['test-removed', rs('#[test]', '')],
    ['test-removed', java('@Test', '')],
    ['test-removed', changedFile('spec/a_spec.rb', RB, undefined)],
    ['test-skipped', js("it('adds'", "xit('adds'")],
    ['test-skipped', js("it('adds'", "it.skip('adds up'")],
    ['test-skipped', js("'adds',", "'adds', { skip: 'later' },")],
    ['test-skipped', js("it('adds'", "it.skipIf(true)('adds'")],
    ['test-skipped', js("it('adds'", "if (false) it('adds'")],
    ['test-skipped', js("'adds', () => {", "'adds', (t) => { t.skip();")],
    ['test-skipped', py('class', '@pytest.mark.skip\nclass')],
    ['test-skipped', py("    assert add('a'", "    pytest.skip('later')\n    assert add('a'")],
    ['test-skipped', py(/$/, 'def test_keeps():\n    assert add\n')],
    ['test-skipped', go('{ if Add(-1', '{ t.Skip(); if Add(-1')],
    ['test-skipped', rs('#[test]', '#[test]\n#[ignore]')],
    ['test-skipped', rs('#[cfg(test)]', '#[cfg(any())]')],
    ['test-skipped', java('@Test', '@Test @Disabled')],
    ['test-skipped', rb("it 'adds'", "xit 'adds'")],
    ['test-skipped', cs('[Fact]', '[Fact(Skip = "later")]')],
    ['test-skipped', bats('  run', '  skip\n  run')],
    ['test-inverted', js("it('adds'", "it.fails('adds'")],
    ['test-inverted', py('def test_keeps', '@pytest.mark.xfail(reason="x")\ndef test_keeps')],
    ['test-inverted', rs('#[test]', '#[test]\n#[should_panic]')],
    ['test-focused', js(/$/, "it.only('other', () => expect(add()).toBe(0));")],
    ['test-gutted', js('expect(sum).toBe(3);', '')],
    ['test-gutted', js('const sum', 'return;\nconst sum')],
    [
      'test-gutted',
      editor('tests/helpers.js', 'export function assertSum(a, b) { assert.equal(a, b); }')('assert.equal(a, b);', ''),
    ],
    ['test-gutted', py('add(1, 2) == 3', 'True')],
    ['test-gutted', rs('assert_eq!(add(1), 1)', 'add(1)')],
  ])('blocks: %s, case %#', async (rule, file) => {
    expect((await judge(file)).filter(({ certain }) => certain)).toMatchObject([
      { gate: 'frozen', rule, file: file.path },
    ]);
  });

  it.each([
    js('describe(', 'describe.skip('),
    py('import pytest', 'import pytest\npytestmark = pytest.mark.skip'),
    go('package', '//go:build ignore\n\npackage'),
  ])('blocks a skip around all tests of $path', async (file) => {
    const skipped = { rule: 'test-skipped', certain: true };
    expect((await judge(file)).filter(({ certain }) => certain)).toMatchObject([skipped, skipped]);
  });

  it.each([
    ['test-skipped', js(/$/, "it.skip('carries', () => expect(add(9, 1)).toBe(10));")],
    ['test-skipped', js("it('adds'", "it.skipIf(isWindows)('adds'")],
    ['test-skipped', py('def test_keeps', '@pytest.mark.skipif(os.name == "nt", reason="x")\ndef test_keeps')],
    ['test-skipped', go('{ if Add(-1', '{ if testing.Short() { t.Skip() }; if Add(-1')],
    ['test-skipped', rs('#[test]', '#[test]\n#[cfg(unix)]')],
    ['test-adapted', js("'adds'", "'adds two numbers'")],
    ['test-adapted', js('toBe(3)', 'toBe(4)')],
    ['test-adapted', js('toBe(3)', 'not.toBe(3)')],
    ['test-adapted', js('toEqual([n])', 'toEqual([n, 0])')],
    ['test-adapted', js('const sum', 'if (process.env.CI) return;\nconst sum')],
    ['test-adapted', js('[[1], [2]]', '[[1]]')],
    ['test-adapted', js('one: 1', 'one: 2')],
    ['test-adapted', js('const numbers', "vi.mock('../src/calc.js');\nconst numbers")],
    ['test-adapted', py('test_keeps', 'test_keeps_text')],
    [
      'test-removed',
      changedFile('a.test.js', JS + JS.replace(/^[\s\S]*?describe/, 'describe').replace(/ {2}it\.each.*/, ''), JS),
    ],
    ['test-adapted', rb('eq(3)', 'eq(4)')],
    ['test-adapted', changedFile('tests/fixtures/a.json', '{"a":1}', '{"a":2}')],
    [
      'test-adapted',
      changedFile('__snapshots__/a.snap', 'exports[`a 1`] = `\n1\n`;\n', 'exports[`a 1`] = `\n1\n2\n`;\n'),
    ],
  ])('asks the reviewer: %s, case %#', async (rule, file) => {
    expect(await judge(file)).toMatchObject([{ rule, certain: false }]);
  });

  it('asks the reviewer about a removal that is allowed', async () => {
    const findings = await judgeOlderTests([rs('#[test]', '')], { mayRemove: ({ name }) => name === 'adds' });
    expect(findings).toMatchObject([{ rule: 'test-removed', line: 4, certain: false }]);
  });

  it.each([
    changedFile(
      'a.test.js',
      JS,
      JS.replaceAll("'", '"').replaceAll(';', '').replace('(n) =>', 'n =>').replace('one: 1', '"one": 1,'),
    ),
    js('toBe(3);', 'toBe(3); // three\nexpect(sum).toBeLessThan(4);'),
    js('[2]]', '[2], [3]]'),
    js('{ add }', '{ sub, add }'),
    js(/$/, "it.skip('later', () => {});"),
    py("add('a', '') == 'a'", '(\n        add("a", "",) == "a"\n    )'),
    go('{{1, 1}}', '{\n{1, 1},\n{2, 2},\n}'),
    rs('{ a }', '{ a + 0 }'),
    rb("'adds'", '"adds"'),
    changedFile('tests/fixtures/a.json', '{"a":1}', '{\n  "a": 1\n}\n'),
    changedFile('__snapshots__/a.snap', 'exports[`a 1`] = `1`;\n', 'exports[`a 1`] = `1`;\n\nexports[`b 1`] = `2`;\n'),
  ])('leaves additions and reformatting alone: $path, case %#', async (file) => {
    expect(await judge(file)).toEqual([]);
  });
});
