import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { onStop } from '../../src/loops/hook/index.ts';
import { parseHookInput } from '../../src/loops/hook/protocol.ts';
import { angryRalph } from '../support/product.ts';
import { folder, git, repository, writeFiles } from '../support/repository.ts';
import { AWKWARD, conversation, heard, jsonLines, LOOP_FILE, loopText, said, transcriptOf } from './support.ts';

const TAG = '<promise>DONE</promise>';

function looping(fields = {}, prompt = undefined) {
  const root = folder({ [LOOP_FILE]: loopText(fields, prompt), 'src/a.js': '' });
  /** In this process, which is quicker. */
  const decide = async (given) =>
    (await onStop(parseHookInput(JSON.stringify({ session_id: 'A', cwd: root, ...given }))))?.decision;
  return { root, decide, ...conversation(root) };
}

describe('hook stop', () => {
  it('is silent with no loop, whatever it is sent', async () => {
    for (const input of ['', 'not JSON', '{"session_id":"A","cwd":"/no/such/folder"}'])
      expect(await angryRalph(folder(), ['hook', 'stop'], { input })).toMatchObject({ code: 0, output: '' });
  });

  it('gives the prompt back unchanged until the promise removes the file', async () => {
    const root = repository({ 'a.md': 'A\n' });
    writeFiles(root, { [LOOP_FILE]: loopText({}, AWKWARD) });
    const { stop, loop } = conversation(root);
    expect(await stop(`I will print ${TAG} later.`)).toMatchObject({ decision: 'block', reason: AWKWARD });
    expect(loop()).toMatchObject({ active: true, iteration: 2 });
    expect(git(root, 'status', '--porcelain')).toBe('');
    expect(await stop(`Done.\n${TAG}`)).not.toHaveProperty('decision');
    expect(loop()).toBeUndefined();
  });

  it('leaves the file inactive at the cap', async () => {
    const { decide, loop, status } = looping({ max_iterations: 2 });
    expect([await decide({}), await decide({}), await decide({})]).toEqual(['block', undefined, undefined]);
    expect(loop()).toMatchObject({ active: false, iteration: 2, note: expect.stringContaining('max iterations') });
    expect(await status()).toMatchObject({ state: 'failed', kind: 'loop' });
  });

  it('has a cap and a promise where the file names none, and no cap at 0', async () => {
    expect(await looping({ iteration: 30, max_iterations: undefined }).decide({})).toBeUndefined();
    expect(await looping({ iteration: 99, max_iterations: 0 }).decide({})).toBe('block');
    const { decide } = looping({ completion_promise: 'null' });
    expect(await decide({ last_assistant_message: '<promise>null</promise>' })).toBe('block');
    expect(await decide({ last_assistant_message: '<promise>TASK_COMPLETE</promise>' })).toBeUndefined();
  });

  it.each([
    ['another session', {}, { session_id: 'B' }],
    ['anybody, where there is no owner', { session_id: '' }, { session_id: 'B' }],
    ['a session with no id', { session_id: '""' }, { session_id: '' }],
    ['a subagent', {}, { hook_event_name: 'SubagentStop', last_assistant_message: TAG }],
    ['a subagent, by its id', {}, { agent_id: 'a1' }],
  ])('neither holds nor hears %s', async (_, fields, given) => {
    const { root, decide } = looping(fields);
    expect(await decide(given)).toBeUndefined();
    expect(readFileSync(join(root, LOOP_FILE), 'utf8')).toBe(loopText(fields));
  });

  it('never holds one of our own calls', async () => {
    expect(await looping().hook('stop', {}, { ANGRY_RALPH_STEP: 'green' })).toBeUndefined();
  });

  it('finds the loop wherever the model has gone', async () => {
    const { root, decide, hook } = looping();
    expect(await decide({ cwd: join(root, 'src') })).toBe('block');
    expect(await hook('stop', { cwd: folder() }, { CLAUDE_PROJECT_DIR: root })).toHaveProperty('decision');
  });

  it('trusts last_assistant_message over the transcript', async () => {
    const { decide } = looping();
    expect(await decide({ last_assistant_message: 'No.', transcript_path: transcriptOf(said(TAG)) })).toBe('block');
    expect(await decide({ last_assistant_message: TAG, transcript_path: transcriptOf('{"broken') })).toBeUndefined();
  });

  it('waits for a transcript that is flushed late', async () => {
    const { decide, loop } = looping();
    const transcript_path = transcriptOf(heard('Go.'), said('An earlier message.'));
    const decided = decide({ transcript_path });
    // Its first read comes before this timer, and its last long after, since timers fire in order.
    setTimeout(() => appendFileSync(transcript_path, jsonLines(['{"broken', said(TAG)])), 200);
    expect([await decided, loop()]).toEqual([undefined, undefined]);
  });

  it('blocks on evidence that it cannot read', async () => {
    const paths = ['/no/such/file', folder(), transcriptOf('\0\0'), transcriptOf(said(TAG), heard(TAG))];
    const decisions = await Promise.all(paths.map((transcript_path) => looping().decide({ transcript_path })));
    expect(decisions).toEqual(paths.map(() => 'block'));
  });

  it('lets go of a file that makes no sense, says why, and keeps it', async () => {
    const { stop, loop } = looping({ max_iterations: 'ten' });
    expect(await stop()).toEqual({ systemMessage: expect.stringContaining('max_iterations is "ten"') });
    expect(loop()).toMatchObject({ iteration: 1 });
  });
});
