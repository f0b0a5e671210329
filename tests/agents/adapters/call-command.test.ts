import { describe, expect, it } from 'vitest';
import { MAX_REPLY_BYTES } from '../../../src/agents/port.ts';
import { folder } from '../../support/repository.ts';
import { call, ownProfile, SCHEMA } from './call.ts';
import { standIn } from './stand-in.ts';

const agent = (command, settings = {}) => ownProfile('command', command, settings);
const outcomeOf = async (script, request = {}) => (await call(agent(['sh', '-c', script]), request)).outcome;

describe('a command agent', () => {
  it('gets the prompt as stdin, its placeholders and its variables, with no shell between', async () => {
    const { bin, seen } = standIn({ stdout: ' the reply\n', stderr: 'thinking\n' });
    const prompt = "It's `this`\n$(echo hi) *";
    const env = { ...process.env, ANGRY_RALPH_UNIT: 'stale' };
    const profile = agent([bin, '--file={prompt_file}', '{schema_file}', '$HOME *'], { env: { MINE: '1' } });
    const { outcome, request, activity, output } = await call(profile, {
      ...{ prompt, env, schema: SCHEMA, prefix: 'a $& {schema_file} ' },
      ...{ section: 'section-02-parse', attempt: 3 },
    });

    expect(outcome).toEqual({ kind: 'reply', text: ' the reply\n' });
    expect(seen()).toMatchObject({
      stdin: prompt,
      args: [`--file=${request.promptFile}`, request.schemaFile, '$HOME *'],
    });
    expect(
      seen()
        .env.filter((line) => /^(ANGRY_RALPH_(?!PROCESS)|MINE|PWD)/.test(line))
        .sort(),
    ).toEqual([
      'ANGRY_RALPH_AGENT=mine',
      'ANGRY_RALPH_ATTEMPT=3',
      `ANGRY_RALPH_PROMPT_FILE=${request.promptFile}`,
      `ANGRY_RALPH_SCHEMA_FILE=${request.schemaFile}`,
      'ANGRY_RALPH_SECTION=section-02-parse',
      'ANGRY_RALPH_STEP=green',
      'MINE=1',
      `PWD=${request.workspace}`,
    ]);
    expect(activity).toEqual(['thinking']);
    expect(output.sort()).toEqual([' the reply', 'thinking']);
  });

  it.each([
    ['true', { kind: 'reply', text: '' }],
    ['echo Not logged in; echo usage limit reached >&2', { kind: 'reply', text: 'Not logged in\n' }],
    ['echo oops >&2; exit 3', { kind: 'failed', message: 'mine exited with code 3: oops' }],
    ['kill -9 $$', { kind: 'failed', message: 'mine was ended by a signal.' }],
    ['echo starting >&2; echo "usage limit reached|1760000400"; exit 1', { kind: 'limit', resetsAt: 1760000400_000 }],
    ['echo Overloaded >&2; echo "The page says: not logged in"; exit 1', { kind: 'passing' }],
    ['echo Not logged in >&2; exit 1', { kind: 'needs-person', remedy: expect.stringContaining('agents.mine.env') }],
    [`head -c ${MAX_REPLY_BYTES + 1} /dev/zero`, { kind: 'failed', message: expect.stringContaining('8 MB') }],
    ['cat /dev/zero', { kind: 'failed', message: expect.stringContaining('8 MB') }],
  ])('%s', async (script, expected) => {
    expect(await outcomeOf(script)).toMatchObject(expected);
  });

  it('may reply with exactly the limit', async () => {
    expect((await outcomeOf(`head -c ${MAX_REPLY_BYTES} /dev/zero`)).text).toHaveLength(MAX_REPLY_BYTES);
  });

  it('needs a person when it cannot be started', async () => {
    for (const program of ['no-such-agent', `${folder({ plain: 'not executable' })}/plain`, '']) {
      const { outcome } = await call(agent([program]));
      expect(outcome).toMatchObject({ kind: 'needs-person', remedy: expect.stringContaining('agents.mine.command') });
    }
  });

  it('times out, even after printing a reply', async () => {
    expect((await outcomeOf('echo done; sleep 600', { idleMs: 300 })).kind).toBe('timeout');
  });

  it('throws the reason of an abort', async () => {
    const controller = new AbortController();
    const onOutput = () => controller.abort(new Error('stopped'));
    await expect(outcomeOf('echo up; sleep 600', { signal: controller.signal, onOutput })).rejects.toThrow('stopped');
  });
});
