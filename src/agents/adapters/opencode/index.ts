import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isObject, parseJson, readJson } from '../../../system/files.ts';
import { overAcp } from '../acp/index.ts';
import type { Preset } from '../acp/preset.ts';
import type { Adapter } from '../adapter.ts';
import { asFields } from '../fields.ts';
import { xdgFolders } from '../grant.ts';

const CONFIG_FILES = ['opencode.json', 'opencode.jsonc', 'config.json'];
const LOGIN_REMEDY = 'Run `opencode auth login`, or give it a valid API key.';

/** opencode never asks for permission, so tools are denied outright. A plain `allow` would drop its own `*.env` rule. */
const PERMISSIONS = {
  read: { '*': 'deny', read: { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny' }, glob: 'allow', grep: 'allow' },
  write: { question: 'deny' },
};

const PRESET: Preset = {
  launch({ args = [], env: own }, { access, commandMs, env, promptFile }) {
    const permission = { ...PERMISSIONS[access], external_directory: { [`${dirname(promptFile)}/*`]: 'allow' } };
    const content = parseJson({ ...env, ...own }.OPENCODE_CONFIG_CONTENT ?? '{}');
    // Per-agent rules override all others. A reviewer gets a new agent, since a project could re-enable a built-in one's shell.
    const reviewer = access === 'read' && { 'angry-ralph-reviewer': { mode: 'primary', permission } };
    const config = isObject(content) && {
      ...content,
      ...(reviewer && { default_agent: 'angry-ralph-reviewer' }),
      // A title would cost one more request.
      agent: { ...asFields(content.agent), title: { disable: true }, ...reviewer },
    };
    return {
      args: ['acp', '--print-logs', '--log-level', 'ERROR', ...args],
      env: {
        ...(config && { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, share: 'disabled' }) }),
        OPENCODE_PERMISSION: JSON.stringify({
          ...(access === 'write' && asFields(parseJson(env.OPENCODE_PERMISSION ?? ''))),
          ...permission,
        }),
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(commandMs)),
      },
    };
  },
  // It retries a spent quota without end, and says so only in its log.
  retry: /message="stream error".* small=false .*error\.error="(.*)"/,
};

export const opencode: Adapter = {
  name: 'opencode',
  call: overAcp(PRESET),
  install: 'npm install -g opencode-ai',
  // The oldest that was tried.
  minVersion: '1.18.11',
  inspect: async ({ env }) => ({ login: hasLogin(env) ? 'yes' : 'unknown' }),
  likelyProblem(env) {
    const hasConfig = CONFIG_FILES.some((name) => existsSync(join(xdgFolders('opencode', env).config, name)));
    if (hasLogin(env) || hasConfig || env.OPENCODE_CONFIG || env.OPENCODE_CONFIG_CONTENT) return undefined;
    const message =
      "It has no login or settings, so it would use any API key that it finds, or its maker's free models.";
    return { message, remedy: LOGIN_REMEDY };
  },
  secrets: ['OPENCODE_API_KEY', 'OPENCODE_AUTH_CONTENT'],
  bills: 'the provider that it is set up with',
  state: (env) => ({
    folders: Object.values(xdgFolders('opencode', env)),
    settings: [...CONFIG_FILES, 'agent', 'command', 'plugin', 'tool', 'tools', 'skills'],
  }),
  remedies: { login: LOGIN_REMEDY, account: `Its provider refused the request. Check the model. ${LOGIN_REMEDY}` },
  reportsCost: true,
};

function hasLogin(env: NodeJS.ProcessEnv): boolean {
  const logins = asFields(readJson(join(xdgFolders('opencode', env).data, 'auth.json')));
  return Object.keys(logins).length > 0 || Boolean(env.OPENCODE_API_KEY || env.OPENCODE_AUTH_CONTENT);
}
