import { expect, test } from 'vitest';
import { encodeOutput, readOutput } from '../../src/loopx/protocol.ts';
import { Transcript } from '../../src/loopx/transcript.ts';

test.each([
  ['{"result":"a","goto":"b","stop":false}', { result: 'a', goto: 'b', stop: false }],
  ['\ufeff {\n "stop": true\n}\r\n', { stop: true }],
  ['{"type":"result","result":"a"}', { result: 'a' }],
  ['{"result":"a","goto":null}', { result: 'a' }],
  ['{"result":""}', { result: '' }],
])('%j is an output', (stdout, output) => {
  expect(readOutput(stdout)).toEqual({ output });
});

test.each([
  '',
  'plain\n',
  '{}',
  '{"other":1}',
  '{"stop":"true"}',
  '{"result":42}',
  '[{"stop":true}]',
  'null',
  '"a"',
  '{"stop":true',
  '{"stop":true} done',
])('%j is text', (stdout) => {
  expect(readOutput(stdout)).toEqual({ output: { result: stdout } });
});

test('a key of the wrong type beside a sound one is ignored, with a warning', () => {
  expect(readOutput('{"result":"a","stop":"yes"}')).toEqual({
    output: { result: 'a' },
    warning: 'stop is not a boolean, so it was ignored',
  });
});

test('a stop after other text is text, with a warning', () => {
  const stdout = 'working\n{"stop":true}\n';
  expect(readOutput(stdout)).toEqual({ output: { result: stdout }, warning: expect.stringContaining('stderr') });
});

test('output() takes a string as the result, and refuses what would not be read back', () => {
  expect(encodeOutput('{"stop":true}')).toBe('{"result":"{\\"stop\\":true}"}');
  expect(encodeOutput({ goto: 'a', result: undefined })).toBe('{"goto":"a"}');
  expect(() => encodeOutput({ result: 1, stop: true })).toThrow('result is not a string');
  for (const value of [{}, undefined, null, 7, []])
    expect(() => encodeOutput(value)).toThrow('takes a string, or an object');
});

test.each([
  [[' \n', 'text', '{'], ' \ntext{', ''],
  [['{"a":1}\n', '{"b"'], '{"a":1}\n{"b"', ''],
  [['{"stop":true}\n', '\n'], '', '{"stop":true}\n\n'],
  [['{\n"stop":', '\ntrue}'], '', '{\n"stop":\ntrue}'],
])("a command's %j is passed on only once it cannot be an output", (chunks, passed, held) => {
  let seen = '';
  const transcript = new Transcript((text) => (seen += text));
  for (const chunk of chunks) transcript.add(Buffer.from(chunk));
  expect([seen, transcript.text()]).toEqual([passed, held]);
});
