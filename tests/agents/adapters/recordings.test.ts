import { describe, expect, it } from 'vitest';
import { call, cliProfile } from './call.ts';
import { recording, standIn } from './stand-in.ts';

const reply = (text, more = {}) => ({ kind: 'reply', text, ...more });
const failure =
  (kind) =>
  (message, more = {}) => ({ kind, message: expect.stringContaining(message), ...more });
const [failed, passing, limit] = ['failed', 'passing', 'limit'].map(failure);
const person = (message, remedy) => failure('needs-person')(message, { remedy: expect.stringContaining(remedy) });

const EXPECTED = {
  claude: {
    success: reply('Hello from the mock.', { usage: { inputTokens: 100, outputTokens: 20, costUsd: 0.0008 } }),
    'schema-ok': reply('{"verdict":"approve"}'),
    'schema-never-called': reply('{"verdict":"approve"}'),
    reviewer: reply('{"verdict":"approve"}'),
    builder: reply('done', { denials: ['Write /outside/w.txt'] }),
    'perm-no-flags': reply('done', { denials: expect.arrayContaining(['$ touch /outside/b.txt']) }),
    '429-then-ok': reply('ok'),
    'cut-then-ok': reply('recovered'),
    'bg-finishes': reply('second'),
    401: person('Invalid API key', 'claude auth login'),
    '401-default-retries': person('Invalid API key', 'claude auth login'),
    403: person('403', 'claude auth login'),
    'not-logged-in': person('Not logged in', 'claude auth login'),
    'credit-balance': person('Credit balance', 'Add credit'),
    '404-model': person('no-such-model', 'agents.claude.model'),
    'flag-m': person('unknown option', 'npm install -g @anthropic-ai/claude-code'),
    'sandbox-missing-fail': person('Sandbox required', 'bubblewrap'),
    'api-usage-limit': limit('API usage limits', { resetsAt: Date.parse('2027-01-01T00:00Z') }),
    429: passing('429'),
    500: passing('500'),
    '529-default-retries': passing('Repeated 529'),
    'conn-refused': passing('Connection refused'),
    'api-timeout': passing('timed out'),
    'cut-always': passing('Connection dropped'),
    'prompt-too-long': failed('Prompt is too long'),
    'max-tokens': failed('output token maximum'),
    refusal: failed('safeguards'),
    'max-turns': failed('maximum number of turns'),
    'max-budget': failed('maximum budget'),
    'schema-invalid': failed('valid structured output'),
    'empty-reply': failed('without a reply'),
    'prompt-leading-slash': failed('No model was called'),
    sigint: failed('ede_diagnostic'),
    sigterm: { ...failed('exited with code 143'), usage: { inputTokens: 100, outputTokens: 1, costUsd: null } },
  },
  codex: {
    success: reply('OK', { usage: { inputTokens: 100, outputTokens: 20, costUsd: null } }),
    builder: reply('DONE', { denials: expect.arrayContaining(['$ echo x > /home/user/outside/o.txt']) }),
    'commentary-then-final': reply('FINAL'),
    'stream-cut-recovers': reply('OK'),
    'unknown-model': reply('OK'),
    'http-401': person('401', 'codex login'),
    'no-auth': person('401', 'CODEX_API_KEY'),
    'no-auth-custom-provider': person('Missing environment variable', 'CODEX_API_KEY'),
    'quota-429': person('Quota exceeded', 'Add credit'),
    'model-404': person('does not exist', 'agents.codex.model'),
    'sandbox-unavailable': person('bwrap', 'user namespaces'),
    'bad-flag': person('unexpected argument', 'npm install -g @openai/codex'),
    'builtin-override': person('config.toml', 'its own configuration'),
    'not-git': person('trusted directory', 'trust the folder'),
    'usage-limit': limit('usage limit', { resetsAt: expect.any(Number) }),
    'usage-limit-days': limit('usage limit', { resetsAt: new Date(2026, 11, 28, 10, 3).getTime() }),
    'http-429-rate': passing('429'),
    'rate-sse': passing('rate limit'),
    'http-500': passing('high demand'),
    'http-503': passing('503'),
    'http-503-overloaded': passing('at capacity'),
    'stream-cut': passing('stream disconnected'),
    'hang-idle-timeout': passing('idle timeout'),
    'connection-refused-bounded': passing('Connection failed'),
    'context-too-long': failed('context window'),
    incomplete: failed('max_output_tokens'),
    'huge-prompt': failed('input_too_large'),
    'empty-reply': failed('without a reply'),
    'schema-rejected-400': failed('invalid_json_schema'),
    sigterm: failed('exited with code 1'),
  },
  gemini: {
    success: reply('OK', { usage: { inputTokens: 100, outputTokens: 25, costUsd: null } }),
    'text-before-tool': reply('OK'),
    'builder-build-files': reply('DONE', { denials: ['Write package.json', 'Write Makefile', 'Write .env'] }),
    reviewer: reply('DONE', { denials: expect.arrayContaining(['$ touch b.txt']) }),
    'policy-file-missing': person('read-only policy is not in force', '--reviewers'),
    'no-auth': person('Auth method', 'GEMINI_API_KEY'),
    'no-auth-key-selected': person('must specify', 'GEMINI_API_KEY'),
    'base-url-no-selected-type': person('Invalid auth method', 'sign in'),
    'bad-key-400': person('API key not valid', 'GEMINI_API_KEY'),
    'http-401': person('invalid authentication', 'sign in'),
    'model-404': person('is not found', 'agents.gemini.model'),
    untrusted: person('trusted directory', 'trust the folder'),
    'sandbox-no-runtime': person('docker or podman', 'GEMINI_SANDBOX'),
    'quota-daily': limit('daily quota'),
    'quota-reset': limit('2h3m4s', { resetsAt: expect.any(Number) }),
    'http-429-rate': passing('retry in 2s'),
    'http-500': passing('Internal error'),
    'http-503': passing('overloaded'),
    'connection-refused': passing('fetch failed'),
    'stream-cut': passing('terminated'),
    'empty-reply': passing('empty response'),
    'context-too-long': failed('input token count'),
    'context-too-long-local': failed('gave no result'),
    'loop-detected': failed('Loop detected'),
    'turn-limit': failed('max session turns'),
    'stdout-truncated': failed('gave no result'),
    sigterm: failed('exited with code 143'),
  },
};

describe.each(Object.keys(EXPECTED))('what %s was recorded to print', (cli) => {
  it.each(Object.entries(EXPECTED[cli]))('%s', async (name, expected) => {
    const { bin } = standIn(recording(cli, name));
    const access = ['reviewer', 'policy-file-missing'].includes(name) ? 'read' : 'write';
    const { outcome } = await call(cliProfile(cli, { bin }), { access });
    expect(outcome).toMatchObject(expected);
  });
});
