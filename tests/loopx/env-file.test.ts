import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatVariable, parseEnv, readEnvFile, variablesOf } from '../../src/loopx/env/file.ts';
import { folder } from '../support/repository.ts';

const read = (content) => variablesOf(readEnvFile(join(folder({ env: content }), 'env')));

test.each([
  ['A=b=c', 'b=c'],
  ['A=', ''],
  ['# note\n\n  export A = b c  \n', 'b c'],
  ['A=b # note', 'b'],
  ['A= # note', ''],
  ['A=#fff', '#fff'],
  ['A=$HOME `id`', '$HOME `id`'],
  ["A=' b # \\n' # note", ' b # \\n'],
  ['A="b\\n\\"c\\" \\d"', 'b\n"c" \\d'],
  ['A="one\ntwo"', 'one\ntwo'],
  ['A=first\nA=last', 'last'],
  ['\ufeffA="é"\r\n', 'é'],
  [Buffer.from('\ufeffA=é\r\n', 'utf16le'), 'é'],
])('reads %j', (content, value) => {
  expect(read(content)).toEqual({ A: value });
});

test.each([
  ['A=1\nsecret', /Line 2 of .*env is not NAME=VALUE/],
  ['1A=secret', /Line 1 .* is not NAME=VALUE/],
  ['A=1\n\nB="secret\nC=2', /Line 3 .* opens a quote/],
  ['A="secret"tail', /Line 1 .* opens a quote/],
])('refuses %j without showing it', (content, message) => {
  expect(() => read(content)).toThrow(message);
  expect(() => read(content)).not.toThrow(/secret/);
});

test('any value is stored on one line and read back the same', () => {
  const value = fc.string({ unit: fc.constantFrom(...'an r#"\'\\=\n\r\t\u00a0\u2028é$') });
  const roundTrip = (text) => {
    const line = formatVariable('A', text);
    expect(line).toMatch(/^[^\n\r]*\n$/);
    expect(variablesOf(parseEnv(line, 'env'))).toEqual({ A: text });
  };
  fc.assert(fc.property(value, roundTrip), { seed: 7, numRuns: 2000 });
});
