import { join } from 'node:path';
import { homeOf } from '../../../workspace/sandbox/rules.ts';
import type { Adapter } from '../adapter.ts';
import { callCli } from '../call-cli.ts';
import type { Cli } from '../cli.ts';
import { cloudLogin, keychains } from '../grant.ts';
import { launchClaude } from './launch.ts';
import { ClaudeReader } from './reader.ts';
import { claudeFolder, loginSettings, usesSandbox } from './settings.ts';

const CLI: Cli = { launch: launchClaude, createReader: (context) => new ClaudeReader(context) };
const CLOUDS = { BEDROCK: 'aws', VERTEX: 'google', FOUNDRY: 'azure' } as const;
const KEYS = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];

export const claude: Adapter = {
  name: 'claude',
  call: (profile, request) => callCli(CLI, profile, request),
  install: 'npm install -g @anthropic-ai/claude-code',
  // The first with --safe-mode.
  minVersion: '2.1.169',
  async inspect({ run, checkout }) {
    const answer = /"loggedIn":\s*(true|false)/.exec((await run('auth', 'status')).output)?.[1];
    const { apiKeyHelper, env } = loginSettings(checkout);
    const isInProject = Object.keys(env).some((name) => /_(KEY|TOKEN)$|^CLAUDE_CODE_USE_/.test(name));
    if (answer === 'true' || apiKeyHelper || isInProject) return { login: 'yes' };
    return { login: answer ? 'no' : 'unknown' };
  },
  secrets: [...KEYS, 'ANTHROPIC_FOUNDRY_API_KEY', 'AWS_BEARER_TOKEN_BEDROCK', 'CLAUDE_CODE_OAUTH_TOKEN'],
  billedKeys: (env) => (cloudsIn(env).length > 0 ? [] : KEYS),
  state: (env) => ({
    folders: [claudeFolder(env)],
    files: [join(homeOf(env), '.claude.json')],
    shared: [keychains(env), ...cloudsIn(env).flatMap((cloud) => cloudLogin(env, cloud))],
    settings: ['CLAUDE.md', 'skills'],
  }),
  hasOwnSandbox: (_profile, env, checkout) => usesSandbox(checkout, env),
  remedies: {
    login: 'Run `claude auth login`, or set a valid ANTHROPIC_API_KEY. A key in the environment overrides the login.',
    billing:
      'Add credit in the Anthropic Console, or unset ANTHROPIC_API_KEY to use your subscription. ' +
      'On a subscription, name a model that it includes, or turn on usage credits.',
    account:
      'Ask your organization to allow Claude Code, run `claude auth login` with another account, or set ANTHROPIC_API_KEY.',
    sandbox: "Install bubblewrap and socat, or turn `sandbox` off in claude's settings.",
  },
  reportsCost: true,
  secondModel: 'sonnet',
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
};

function cloudsIn(env: NodeJS.ProcessEnv) {
  return Object.entries(CLOUDS)
    .filter(([name]) => /^(1|true)$/.test(env[`CLAUDE_CODE_USE_${name}`] ?? ''))
    .map(([, cloud]) => cloud);
}
