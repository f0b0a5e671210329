import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readLoop, saveLoop } from '../../src/state/conversation/loop-file.ts';
import { hasTurnEnded, readFinalMessage } from '../../src/state/conversation/transcript.ts';
import { folder } from '../support/repository.ts';
import { AWKWARD, frontMatterOf, heard, LOOP_FILE, loopText, said, transcriptOf } from './support.ts';

const read = (content) => readLoop(folder({ [LOOP_FILE]: content }));
const PLAIN = loopText({ iteration: 2 }, AWKWARD);

describe("the loop's file", () => {
  it.each([
    ['plain', PLAIN],
    ['CRLF and a byte order mark', `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${PLAIN}`, 'utf16le')],
    ['blank lines first, spaces last', `\n\n${PLAIN.replace(/^(---|active.*)$/m, '$1  ').trimEnd()}`],
    ['in a code fence', `\`\`\`yaml\n${PLAIN}\`\`\`\n`],
    ['with a stray NUL', `${PLAIN}\0`],
    ['quoted values', loopText({ active: '"True"', iteration: "'2'", session_id: '"A"' }, AWKWARD)],
    ['comments', loopText({ active: 'yes # on\n# mine', iteration: 2, completion_promise: 'DONE # x' }, AWKWARD)],
    ['a block scalar', loopText({ iteration: 2, completion_promise: '>-\n  DONE' }, AWKWARD)],
    ['the whole tag', loopText({ iteration: 2, completion_promise: '“<promise>DONE</promise>”' }, AWKWARD)],
    ['loose keys', PLAIN.replace('max_iterations: ', '  Max-Iterations :').replace('iteration: ', '"iteration":\t')],
  ])('is read: %s', (_, content) => {
    const expected = { active: true, iteration: 2, maxIterations: 5, promise: 'DONE', session: 'A', fault: undefined };
    expect(read(content)).toMatchObject({ ...expected, matter: { body: AWKWARD } });
  });

  it.each([
    ['ALL: DONE', 'ALL: DONE'],
    ['ALL\u00a0DONE', 'ALL DONE'],
    ['1.0', '1.0'],
    ['[DONE]', '[DONE]'],
    ['**DONE** # bold', '**DONE**'],
    ['!DONE', '!DONE'],
    ['"C:\\dir"', 'C:\\dir'],
    ['|\n  ALL\n  DONE', 'ALL DONE'],
    ['# none', undefined],
    ["'it''s #1'", "it's #1"],
    ['"a \\"b\\""', 'a "b"'],
    ['null', undefined],
    ['""', undefined],
  ])('takes the promise %s as text', (written, promise) => {
    expect(read(loopText({ completion_promise: written })).promise).toBe(promise);
  });

  it.each([
    [loopText({ iteration: 'two' }), 'iteration is "two"'],
    [loopText({ max_iterations: -1 }), 'max_iterations is "-1"'],
    [loopText({ active: 'maybe' }), 'active is "maybe"'],
    [loopText({}, ' '), 'no prompt'],
    [`Notes\n${PLAIN}`, 'front matter'],
  ])('names what is wrong with it (%#)', (content, fault) => {
    expect(read(content).fault).toContain(fault);
  });

  it('keeps what is not ours when it is saved', () => {
    const loop = read(loopText({ mine: 'kept # why' }, AWKWARD));
    saveLoop(loop, { iteration: 2, completion_promise: 'a: "b" #c' });
    const file = join(loop.project, LOOP_FILE);
    expect(frontMatterOf(file)).toMatchObject({ iteration: 2, completion_promise: 'a: "b" #c', session_id: 'A' });
    expect(readFileSync(file, 'utf8')).toContain(`mine: kept # why\n---\n\n${AWKWARD}\n`);
  });
});

describe('the transcript', () => {
  const block = (content) => ({ type: 'assistant', message: { id: 'm1', role: 'assistant', content: [content] } });
  const text = (words) => block({ type: 'text', text: words });

  it.each([
    ['past broken lines and notes', [said('old'), '{"type":', said('new'), { type: 'system' }, '{"a'], 'new'],
    ['in several blocks', [heard('go'), block({ type: 'thinking' }), text('a'), text('b')], 'a\nb'],
    ['past a subagent', [said('main'), said('sub', { isSidechain: true })], 'main'],
    ['in a long file', [said('x'.repeat(5_000_000)), said('end')], 'end'],
    ['with plain content', [{ role: 'assistant', content: 'plain' }], 'plain'],
    ['not from an earlier turn', [said('old'), heard('again')], undefined],
    ['not before a tool call', [text('a'), block({ type: 'tool_use' })], undefined],
  ])('gives the final message %s', (_, entries, message) => {
    expect(readFinalMessage(transcriptOf(...entries))).toBe(message);
  });

  it.each([
    [[said('a'), heard([{ type: 'text', text: '[Request interrupted by user]' }])], true],
    [[said('API Error', { isApiErrorMessage: true }), { type: 'cost-state' }], true],
    [[{ type: 'system', subtype: 'turn_duration' }, heard('go on')], false],
    [[said('a'), heard('Stop hook feedback')], false],
  ])('tells whether the turn has ended (%#)', (entries, ended) => {
    expect(hasTurnEnded(transcriptOf(...entries))).toBe(ended);
  });
});
