import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findResults, parseTestLabel, testLabel } from '../../../src/gates/results/test-names.ts';
import { passed, ran } from '../suite-results.ts';

test('a label reads as a path', () => {
  expect(testLabel({ file: 'tests/a.test.js', suites: ['suite'], name: 'x > 1' })).toBe(
    'tests/a.test.js > suite > x \\> 1',
  );
  expect(testLabel({ suites: ['Calc'], name: 'adds' })).toBe('* > Calc > adds');
});

test('any test survives its label, on one line', () => {
  const text = fc.string({ unit: fc.constantFrom(' ', '>', '\\', 'n', '\n', '\r', 'é') });
  const ref = fc.record({ name: text, suites: fc.array(text), file: text }, { requiredKeys: ['name', 'suites'] });
  const survives = fc.property(ref, (value) => {
    expect(testLabel(value)).not.toMatch(/[\n\r]/);
    expect(parseTestLabel(testLabel(value))).toEqual({ ...value });
  });
  fc.assert(survives, { seed: 1, numRuns: 500 });
});

test.each([
  ['a.test.js > adds %i and %i', 'a.test.js > adds 1 and 2'],
  ['a.test.js > for ${kind} > adds $a', 'a.test.js > for ints > adds 1'],
  ['test_a.py > test_add', 'test_a.py > test_add[1-2]'],
  ['a_test.go > TestAdd > two words', 'a_test.go > example.com/a > TestAdd > two_words'],
  ['a_test.go > CalcSuite > TestAdd', 'a_test.go > m > TestAll > TestAdd'],
  ['test_a.py > StoreMixin > test_add', 'test_a.py > TestDisk > test_add'],
  ['src/p.rs > tests > adds', 'src/p.rs > p > tests > adds'],
  ['src/p.rs > tests > adds', 'src/p.rs > p > tests > adds > case_1'],
  ['src/CalcTest.java > CalcTest > adds', '* > com > CalcTest > adds(int)[1]'],
  ['spec/a_spec.rb > Calc > adds', 'spec/a_spec.rb > spec > Calc adds'],
  ['web/src/x/a.test.ts > adds', 'web/dist/x/a.test.js > adds'],
])('%s is reported as %s', (source, report) => {
  expect(findResults([ran([passed(report)])], parseTestLabel(source))).toHaveLength(1);
});

test.each([
  ['a.test.js > adds', 'b.test.js > adds'],
  ['x/a.test.js > adds', 'y/a.test.js > adds'],
  ['web/src/a.test.ts > adds', 'api/dist/a.test.js > adds'],
  ['a.test.js > ints > adds', 'a.test.js > floats > adds'],
  ['test_a.py > TestInts > test_add', 'test_a.py > TestFloats > test_add'],
  ['a.test.js > adds', 'a.test.js > adds more'],
  ['a.test.js > a + b', 'a.test.js > a - b'],
  ['src/CalcTest.java > CalcTest > adds', '* > OtherTest > adds'],
])('%s is not %s', (source, report) => {
  expect(findResults([ran([passed(report)])], parseTestLabel(source))).toEqual([]);
});

test('a namesake deeper in the file is not taken along', () => {
  const tests = [passed('a.js > adds'), passed('a.js > floats > adds')];
  expect(findResults([ran(tests)], parseTestLabel('a.js > adds'))).toEqual([tests[0]]);
});
