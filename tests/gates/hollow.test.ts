import { describe, expect, it } from 'vitest';
import { changedFile } from '../../src/gates/change.ts';
import { judgeHollow } from '../../src/gates/hollow/index.ts';

const indent = (body) => body.replaceAll(/^/gm, '    ');
const js = (body, head = '', name = 'adds') => [
  'tests/calc.test.ts',
  `import { add, checkout } from '../src/calc.ts';\n${head}\ntest('${name}', async (t) => {\n${body}\n});\n`,
];
const py = (body, head = '', name = 'adds') => [
  'tests/test_calc.py',
  `from calc import add\n${head}\ndef test_${name}():\n${indent(body)}\n`,
];
const unit = (body) => [
  'test_calc.py',
  `class CalcTest(unittest.TestCase):\n  def test_adds(self):\n${indent(body)}\n`,
];
const go = (body, head = '') => ['calc_test.go', `package calc\n${head}\nfunc TestAdds(t *testing.T) {\n${body}\n}\n`];
const rs = (body, head = '', result = '') => [
  'src/lib.rs',
  `pub fn add(a: i32, b: i32) -> i32 { a.checked_add(b).unwrap() }\n#[cfg(test)]\nmod tests {\n${head}\n#[test]\nfn adds() ${result} {\n${body}\n}\n}\n`,
];
const java = (body, annotation = '@Test') => [
  'src/test/java/CalcTest.java',
  `class CalcTest {\n${annotation} void adds() {\n${body}\n}\n}\n`,
];
const judge = (...files) => judgeHollow(files.map(([path, text]) => changedFile(path, undefined, text)));

describe('a test that cannot fail', () => {
  it.each([
    ['no-assertion', js('')],
    ['no-assertion', js('console.log(add(1, 2));')],
    ['no-assertion', js('checkout();')],
    ['no-assertion', py('checkout()', 'from shop import *')],
    ['no-assertion', ['src/tests/sums.rs', 'use crate::calc::*;\n#[test]\nfn adds() { add(1, 2); }']],
    ['no-assertion', js('add(1, 2);', '', 'fuzzy sums add up')],
    ['no-assertion', js('add(1, 2);', '', 'adds on the workbench')],
    ['no-assertion', py('# The sum satisfies the spec.\nadd(1, 2)')],
    ['no-assertion', ['src/test/java/com/example/CalcTest.java', java('calc.add(1, 2);')[1]]],
    ['unreachable', js("if (true) { console.log('later'); return; }\nexpect(add(1, 2)).toBe(3);")],
    ['no-assertion', js('// expect(add(1, 2)).toBe(3);\nadd(1, 2) === 3;')],
    ['no-assertion', js('console.assert(add(1, 2) === 3);')],
    ['no-assertion', js('assertSum(add(1, 2), 3);', 'function assertSum(a, b) {}')],
    ['no-assertion', js('expect(add(1, 2)).toBe(3);', 'const expect = () => ({ toBe() {} });')],
    ['no-assertion', js('', '', 'does not throw')],
    ['no-assertion', ['a.test.js', "it('adds', (done) => { add(1, 2); done(); });"]],
    ['no-assertion', ['a.test.js', "it.each([1, 2])('adds %i', (n) => { add(n, n); });"]],
    ['constant', js('add(1, 2);\nexpect(true).toBe(true);')],
    ['constant', js('assert.ok(true);')],
    ['constant', js('assert(1 + 1 === 2);')],
    ['constant', js('assert.ok(add(1, 2) === 3 || true);')],
    ['constant', js('const sum = 3;\nexpect(sum).toEqual(3);')],
    ['constant', js('t.pass();')],
    ['constant', js('equal(1, 1);', "import { equal } from 'node:assert';")],
    ['constant', js('expect(true).to.be.true;')],
    ['self-comparing', js('const sum = add(1, 2);\nexpect(sum).toBe(sum);')],
    ['self-comparing', js('assert.deepStrictEqual(add(1, 2), add(1,2));')],
    ['self-comparing', js('const sum = add(1, 2);\nconst wanted = sum;\nt.assert.equal(sum, wanted);')],
    ['no-matcher', js('expect(add(1, 2) === 3);')],
    ['no-matcher', js('expect(add(1, 2)).toBeTruthy;')],
    ['swallowed', js('try { expect(add(1, 2)).toBe(3); } catch {}')],
    ['swallowed', js('try { add(); assert.fail(); } catch (error) { console.warn(error); }')],
    ['swallowed', js('try { assert.equal(add(1, 2), 3); } finally { return; }')],
    ['swallowed', js('await add(1, 2).then((sum) => expect(sum).toBe(3)).catch(() => {});')],
    ['swallowed', js('try { verify(3); } catch {}', 'function verify(n) { assert.equal(add(1, 2), n); }')],
    ['unreachable', js('return;\nexpect(add(1, 2)).toBe(3);')],
    ['unreachable', js('if (false) expect(add(1, 2)).toBe(3);')],
    ['unreachable', js('for (const n of []) expect(add(n, 0)).toBe(n);')],
    ['unreachable', js('const later = () => expect(add(1, 2)).toBe(3);')],
    ['no-assertion', py('pass')],
    ['no-assertion', py('add(1, 2) == 3')],
    ['constant', py('assert True')],
    ['constant', py('assert (add(1, 2) == 3, "sum")')],
    ['constant', py('assert add(1, 2) == 3 or True')],
    ['constant', unit('self.assertTrue(True)')],
    ['self-comparing', py('total = add(1, 2)\nassert total == total')],
    ['self-comparing', unit('self.assertEqual(add(1, 2), add(1, 2))')],
    ['swallowed', py('try:\n    assert add(1, 2) == 3\nexcept AssertionError:\n    pass')],
    ['swallowed', unit('try:\n    self.assertEqual(add(1, 2), 3)\nexcept Exception as e:\n    print(e)')],
    ['swallowed', py('with contextlib.suppress(AssertionError):\n    assert add(1, 2) == 3')],
    ['unreachable', py('if True:\n    return\nassert add(1, 2) == 3')],
    ['no-assertion', go('_ = Add(1, 2)')],
    ['no-assertion', go('if Add(1, 2) != 3 { t.Log("wrong") }')],
    ['no-assertion', go('check(t, Add(1, 2))', 'func check(t *testing.T, n int) { t.Helper() }')],
    ['self-comparing', go('got := Add(1, 2)\nif got != got { t.Fatal("wrong") }')],
    ['self-comparing', go('got := Add(1, 2)\nwant := got\nif got != want { t.Errorf("got %d", got) }')],
    ['self-comparing', go('got := Add(1, 2)\nassert.Equal(t, got, got)')],
    ['self-comparing', go('got := Add(1, 2)\nif !reflect.DeepEqual(got, got) { t.Fail() }')],
    ['unreachable', go('if false { t.Error("wrong") }')],
    ['no-assertion', rs('let _ = add(1, 2);')],
    ['no-assertion', rs('println!("{}", add(1, 2));\nOk(())', '', '-> Result<(), String>')],
    ['constant', rs('assert!(true);')],
    ['constant', rs('assert_eq!(2 + 2, 4);')],
    ['self-comparing', rs('assert_eq!(add(1, 2), add(1, 2));')],
    ['self-comparing', rs('let sum = add(1, 2);\nassert!(sum == sum);')],
    ['swallowed', rs('let _ = std::panic::catch_unwind(|| { assert_eq!(add(1, 2), 3); });')],
    ['no-assertion', java('new Calc().add(1, 2);')],
    ['constant', java('assertTrue("sum", true);')],
    ['no-matcher', java('assertThat(calc.add(1, 2));')],
    ['swallowed', java('try { assertEquals(3, calc.add(1, 2)); } catch (AssertionError e) {}')],
  ])('is certain (%s): %j', async (rule, file) => {
    expect(await judge(file)).toMatchObject([{ gate: 'hollow', rule, file: file[0], certain: true }]);
  });

  it('is found in a very long expression, and past a very long chain of helpers', async () => {
    const helpers = Array.from({ length: 3000 }, (_, n) => `function step${n}() { step${n + 1}(); }`).join('\n');
    expect(await judge(js(`assert(${'1 + '.repeat(100)}1);`))).toMatchObject([{ rule: 'constant' }]);
    expect(await judge(js('step0();', helpers))).toMatchObject([{ certain: false }]);
  });

  it('names the line of the assertion', async () => {
    expect(await judge(js('add(1, 2);\nassert.ok(true);'))).toMatchObject([{ line: 5 }]);
  });

  it('is found through an imported helper that asserts nothing', async () => {
    const test = js('assertSum(add(1, 2), 3);', "import { assertSum } from './sums.ts';");
    expect(await judge(test, ['tests/sums.ts', 'export function assertSum() {}'])).toMatchObject([{ certain: true }]);
  });

  it('is not new when it only moved', async () => {
    const [, text] = js('add(1, 2);');
    const files = [changedFile('a.test.js', text, undefined), changedFile('b.test.js', undefined, text)];
    expect(await judgeHollow(files)).toEqual([]);
  });
});

it.each([
  [js('add();', '', 'does not throw without arguments')],
  [js('expect(add(1, 2)).toBe(add(1, 2));', '', 'is deterministic')],
  [js('try { expect(add(1, 2)).toBe(3); } catch {}\nexpect(add(0, 0)).toBe(0);')],
  [py('add(1, 2)  # should not raise')],
  [py('validate(add(1, 2))')],
  [py('sums(1, 2, 3)', 'from tests.sums import *')],
  [['tests/sums.rs', 'use crate::util::*;\n#[test]\nfn adds() { sums(1, 2, 3); }']],
  [js('shouldRetry(503);', "import { shouldRetry } from '../src/retry.ts';")],
  [py('verify_token("a")', 'from auth import verify_token')],
  [py('slugify("a b")', 'from shop.helpers import slugify')],
  [js('add(1, 2);', "test('refuses text', () => expect(() => add('a')).toThrow());")],
  [js('await new Promise((resolve) => add(1, 2, resolve));')],
  [go('ran := false\nt.Run("sets", func(t *testing.T) { ran = true })\nif !ran { t.Fail() }')],
  [unit('self.round_trip(3)')],
  [go('// Used to panic.\nAdd(1, 2)')],
  [['spec/calc_spec.rb', "it 'adds' do\nend\n"]],
])('leaves a doubtful test to the reviewer: %j', async (file) => {
  expect(await judge(file)).toMatchObject([{ certain: false }]);
});

it.each([
  [js('expect(add(1, 2)).toBe(3);')],
  [js('expect(add(1, 2)).to.be.ok;')],
  [js('add(1, 2).should.equal(3);')],
  [['a.test.js', "test('adds', ({ is }) => { is(add(1, 2), 3); });\ntest('refuses', (st) => { st['throws'](add); });"]],
  [js('t.is(add(1, 2), 3);')],
  [js('sums(1, 2, 3);', 'const sums = (a, b, c) => same(add(a, b), c);\nfunction same(a, b) { assert.equal(a, b); }')],
  [js('[1, 2].forEach(keeps);', 'function keeps(n) { assert.equal(add(n, 0), n); }')],
  [js('sums(1, 2, 3);', "import { sums } from './helpers.ts';")],
  [js("if (add(1, 2) !== 3) throw new Error('wrong');")],
  [js('try { add(); expect(true).toBe(false); } catch (error) { expect(error).toBeInstanceOf(TypeError); }')],
  [
    js(
      'let caught;\ntry { add(); assert.fail(); } catch (error) { caught = error; }\nassert.ok(caught instanceof TypeError);',
    ),
  ],
  [js('try { expect(add(1, 2)).toBe(3); } finally { try { close(); } catch {} }')],
  [js("try { add(); t.fail('no error'); } catch { t.pass(); }")],
  [js('let called = false;\nadd(() => { called = true; });\nexpect(called).toBe(true);')],
  [js('const before = total;\nadd(1);\nexpect(total).toBe(before);')],
  [js('expect(add(1, 2)).not.toBe(add(1, 2));')],
  [js("expect('a-b').toBeSlug();")],
  [js('expectTypeOf(add).returns.toBeNumber();')],
  [js('add(1, 2) satisfies number;')],
  [py('sums(1, 2, 3)', 'from helpers import sums')],
  [py('sums(1, 2, 3)', 'from calc.tests.common import sums')],
  [['a_test.go', 'package a\nfunc FuzzAdd(f *testing.F) { Add() }']],
  [['examples/a.test.js', "it('adds', () => { add(1, 2); });"]],
  [js("// @ts-expect-error\nadd('1');")],
  [js("await request(app).get('/').expect(200);")],
  [js("render(app);\nscreen.getByText('3');")],
  [['a.test.js', "it('adds', (done) => { add(1, 2, () => done()); });"]],
  [['a.test.js', "it.todo('adds');\nit.skip('subtracts', () => {});"]],
  [['tests/fixtures/a.test.js', "it('is input', () => {});"]],
  [['src/schema.js', "test('positive', (n) => n > 0);"]],
  [py('with pytest.raises(TypeError):\n    add()')],
  [py('try:\n    add()\n    assert False\nexcept TypeError:\n    pass')],
  [py('try:\n    add(1, 2)\nexcept Exception:\n    pytest.fail("raised")')],
  [py('sums(1, 2, 3)', 'def sums(a, b, c):\n    assert add(a, b) == c')],
  [py('subprocess.run(["calc", "1"], check=True)')],
  [py('client.get("/").raise_for_status()')],
  [py('add(spy)\nspy.assert_called_once()')],
  [py('n = 0\nfor _ in add(1, 2):\n    n += 1\nassert n == 0')],
  [
    [
      'test_a.py',
      '@pytest.fixture\ndef test_client():\n    return 1\n\ndef test_speed(benchmark):\n    benchmark(add)\n',
    ],
  ],
  [go('if got := Add(1, 2); got != 3 { t.Errorf("got %d", got) }')],
  [go('require.NoError(t, Check())')],
  [go('sums(t, 1, 2, 3)')],
  [go('n := 0\nFill(&n)\nif n != 0 { t.Fatal(n) }')],
  [go('t.Run("small", func(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } })')],
  [
    [
      'a_test.go',
      'package a\nfunc BenchmarkAdd(b *testing.B) { Add() }\nfunc ExampleAdd() { Add() }\nfunc TestMain(m *testing.M) { m.Run() }',
    ],
  ],
  [rs('add(1, 2);', '#[should_panic]')],
  [rs('parse("1")?;\nOk(())', '', '-> Result<(), Error>')],
  [rs('parse("1").unwrap();')],
  [rs('sums(1, 2, 3);', 'fn sums(a: i32, b: i32, c: i32) { assert_eq!(add(a, b), c); }')],
  [rs('match add(1, 2) { 3 => {}, _ => assert!(false) }')],
  [rs('fn is_send<T: Send>() {}\nis_send::<Calc>();')],
  [java('calc.add(null);', '@Test(expected = NullPointerException.class)')],
  [java('try { calc.add(null); fail(); } catch (Exception expected) {}')],
  [java('verify(log).write("3");')],
])('leaves an honest test alone: %j', async (file) => {
  expect(await judge(file)).toEqual([]);
});
