import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { cliProfile } from '../agents/adapters/call.ts';
import { writeFiles } from '../support/repository.ts';
import { call } from './support/call.ts';
import { startClis } from './support/clis.ts';
import { startProxy } from './support/proxy.ts';

const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;
const ID_TOKEN = jwt({ 'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'a' } });
const FRESH = jwt({ exp: 4e9, dummy: 'fresh' });
const TOKENS = { access_token: FRESH, refresh_token: 'dummy-new', id_token: ID_TOKEN, expires_in: 36_000 };

/** For each CLI: where it keeps a subscription's login, one that has expired, and what makes it use that. */
const LOGINS = {
  claude: {
    file: '.claude/.credentials.json',
    expired: {
      claudeAiOauth: { accessToken: 'stale', refreshToken: 'dummy-old', expiresAt: 1, scopes: ['user:inference'] },
    },
    setup: () => ({ env: { ANTHROPIC_API_KEY: undefined }, files: { '.claude.json': '{}' } }),
  },
  codex: {
    file: '.codex/auth.json',
    expired: {
      tokens: { id_token: ID_TOKEN, access_token: jwt({ exp: 1 }), refresh_token: 'dummy-old', account_id: 'a' },
      last_refresh: '2020-01-01T00:00:00Z',
    },
    setup: (read, proxy) => ({
      env: { CODEX_API_KEY: undefined, CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${proxy}/token` },
      files: { '.codex/config.toml': read('.codex/config.toml').replace(/env_key.*/, 'requires_openai_auth = true') },
    }),
  },
  gemini: {
    file: '.gemini/oauth_creds.json',
    expired: { access_token: 'stale', refresh_token: 'dummy-old', expiry_date: 1 },
    setup: (read, _proxy, env) => ({
      env: {
        GEMINI_API_KEY: undefined,
        GOOGLE_GEMINI_BASE_URL: undefined,
        CODE_ASSIST_ENDPOINT: env.GOOGLE_GEMINI_BASE_URL,
      },
      files: { '.gemini/settings.json': read('.gemini/settings.json').replace('gemini-api-key', 'oauth-personal') },
    }),
  },
};

async function logIn(cli, brain) {
  const clis = await startClis(brain);
  onTestFinished(clis.close);
  const refreshes = [];
  const proxy = await startProxy(['platform.claude.com', '*.googleapis.com'], (path, body) => {
    if (path.endsWith('/tokeninfo')) return { expires_in: 36_000, scope: '' };
    if (!path.endsWith('/token')) return undefined;
    refreshes.push(body);
    return { ...TOKENS, scope: 'user:inference' };
  });
  const { file, expired, setup } = LOGINS[cli];
  const read = (path) => readFileSync(join(clis.env.HOME, path), 'utf8');
  const { env, files } = setup(read, proxy.url, clis.env);
  writeFiles(clis.env.HOME, { ...files, [file]: JSON.stringify(expired) });
  return { ...clis, env: { ...clis.env, ...proxy.env, ...env }, refreshes, stored: () => read(file) };
}

// On Linux the sandbox has a home folder of its own for new entries. On macOS it is read-only.
const CASES = Object.keys(LOGINS).flatMap((cli) => ['private', 'read-only'].map((home) => [cli, home]));

it.each(CASES)(
  '%s refreshes an expired login in a sandbox with a %s home, and keeps the new one',
  async (cli, home) => {
    const { env, refreshes, stored, tokens } = await logIn(cli, () => ({ reply: 'Done.' }));
    const { outcome, output } = await call(cliProfile(cli), { env, read: home === 'private' ? [] : [env.HOME] });
    expect(outcome, output.join('\n')).toMatchObject({ kind: 'reply', text: 'Done.' });
    expect(refreshes).toEqual([expect.stringContaining('dummy-old')]);
    expect([...tokens]).toEqual([`Bearer ${FRESH}`]);
    expect(stored()).toContain(FRESH);
  },
);

it('tells a personal Google login why gemini refuses it', async () => {
  const { env, calls } = await logIn('gemini', () => ({ reply: 'Not to be asked.' }));
  const { outcome, output } = await call(cliProfile('gemini'), {
    env: { ...env, CODE_ASSIST_ENDPOINT: `${env.CODE_ASSIST_ENDPOINT}/personal` },
  });
  expect(outcome, output.join('\n')).toMatchObject({
    kind: 'needs-person',
    remedy: expect.stringContaining('18 June 2026'),
  });
  expect(calls).toEqual([]);
});
