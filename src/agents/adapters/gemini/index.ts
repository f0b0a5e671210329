import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Adapter } from '../adapter.ts';
import { callCli } from '../call-cli.ts';
import type { Cli } from '../cli.ts';
import { cloudLogin, keychains } from '../grant.ts';
import { authMethod, geminiFolder } from './auth.ts';
import { launchGemini } from './launch.ts';
import { GeminiReader } from './reader.ts';

const CLI: Cli = { launch: launchGemini, createReader: (context) => new GeminiReader(context) };
const BILLED_KEYS: Record<string, string[]> = { 'vertex-ai': ['GOOGLE_API_KEY'], 'gemini-api-key': ['GEMINI_API_KEY'] };
const ACCOUNT_REMEDY =
  'Set GEMINI_API_KEY and choose it with /auth in `gemini`, or set GOOGLE_CLOUD_PROJECT for a Code Assist Standard ' +
  'or Enterprise licence. To do without gemini, name others with --reviewers.';

export const gemini: Adapter = {
  name: 'gemini',
  call: (profile, request) => callCli(CLI, profile, request),
  install: 'npm install -g @google/gemini-cli',
  // The first with --skip-trust.
  minVersion: '0.39.1',
  // gemini has no command that shows its login, and may keep a login in the system's keychain or a key in an `.env` file.
  async inspect({ env, checkout }) {
    const folder = geminiFolder(env);
    const method = authMethod(env);
    const envFiles = [folder, checkout, join(checkout, '.gemini')].map((path) => join(path, '.env'));
    if (method === undefined) return { login: envFiles.some(existsSync) ? 'unknown' : 'no' };
    const hasLogin = method === 'oauth-personal' && existsSync(join(folder, 'oauth_creds.json'));
    return { login: hasLogin || (method === 'gemini-api-key' && env.GEMINI_API_KEY) ? 'yes' : 'unknown' };
  },
  likelyProblem(env) {
    if (authMethod(env) !== 'oauth-personal' || env.GOOGLE_CLOUD_PROJECT || env.GOOGLE_CLOUD_PROJECT_ID)
      return undefined;
    const message = 'It uses a Google login with no Cloud project, and personal logins ended on 18 June 2026.';
    return { message, remedy: ACCOUNT_REMEDY };
  },
  secrets: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  billedKeys: (env) => BILLED_KEYS[authMethod(env) ?? ''] ?? [],
  state: (env) => ({
    folders: [geminiFolder(env)],
    shared: [keychains(env), ...(authMethod(env) === 'vertex-ai' ? cloudLogin(env, 'google') : [])],
    settings: ['GEMINI.md', 'trustedFolders.json', 'skills'],
  }),
  remedies: {
    login: 'Set a valid GEMINI_API_KEY, or start `gemini` once and sign in with a Code Assist licence.',
    billing: "Check the billing of the key's project in Google AI Studio.",
    account: `Personal Google logins, with AI Pro and Ultra too, ended for gemini on 18 June 2026. ${ACCOUNT_REMEDY}`,
    sandbox: "Install docker or podman, or unset GEMINI_SANDBOX and `tools.sandbox` in gemini's settings.",
  },
};
