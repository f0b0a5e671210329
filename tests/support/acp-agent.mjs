// An agent that speaks the Agent Client Protocol: node acp-agent.mjs <how to behave> [<file for what it was sent>].
import { appendFileSync, writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';

const [behaviour, log = '/dev/null'] = process.argv.slice(2);
const sessionId = 'one';
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
const MODEL = { id: 'llm', name: 'Model', category: 'model', type: 'select', currentValue: 'a', options: [] };
let prompts = 0;

const BEHAVIOURS = {
  async write({ client }, say) {
    if (prompts > 1) return say('Read only.');
    await say('Let me see.');
    const toolCall = { toolCallId: 'a', title: 'Write a.txt', kind: 'edit' };
    await client.notify('session/update', { sessionId, update: { sessionUpdate: 'tool_call', ...toolCall } });
    const { outcome } = await client.request('session/request_permission', {
      sessionId,
      toolCall: { toolCallId: 'a' },
      options: OPTIONS,
    });
    if (outcome.optionId !== 'allow_once') return;
    writeFileSync('a.txt', process.env.ANGRY_RALPH_STEP);
    await say('Wrote ');
    await say('it.');
  },
  async 'write-unasked'(_, say) {
    try {
      writeFileSync('a.txt', '');
    } catch ({ code }) {
      await say(code);
    }
  },
  review: (_, say) => say('{"summary":"Sound.","findings":[]}'),
  hang: () => new Promise(() => setInterval(() => {}, 1000)),
  crash() {
    process.stderr.write('Not logged in\n');
    process.exit(1);
  },
  'auth-required': () => Promise.reject(new RequestError(-32000, 'Who are you?')),
  401: () => Promise.reject(new RequestError(401, 'No.')),
  quota: () => Promise.reject(new RequestError(-32603, 'Internal error', { details: 'Daily limit reached' })),
  refuse: async (_, say) => say('I').then(() => 'refusal'),
};

process.stdout.write('A banner, which is no JSON\n');
process.stdin.on('data', (chunk) => appendFileSync(log, chunk));
agent({ name: 'stand-in' })
  .onRequest('initialize', () => ({ protocolVersion: 1 }))
  .onRequest('session/new', () => ({ sessionId, configOptions: behaviour === 'write' ? [MODEL] : [] }))
  .onRequest('session/set_config_option', () => ({ configOptions: [MODEL] }))
  .onNotification('session/cancel', () => undefined)
  .onRequest('session/prompt', async (context) => {
    prompts += 1;
    const update = (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    const say = (text) => context.client.notify('session/update', { sessionId, update: update(text) });
    const stopReason = (await BEHAVIOURS[behaviour](context, say)) ?? 'end_turn';
    return { stopReason, usage: { inputTokens: 100, outputTokens: 20, totalTokens: 120 } };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
