import { dirname, join } from 'node:path';
import { readIfPresent } from '../../../system/files.ts';
import { homeOf } from '../../../workspace/sandbox/rules.ts';
import { overAcp } from '../acp/index.ts';
import type { Preset } from '../acp/preset.ts';
import type { Adapter } from '../adapter.ts';
import { keychains } from '../grant.ts';

const LOGINS = ['COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN', 'COPILOT_PROVIDER_BASE_URL'];

const PRESET: Preset = {
  launch: ({ args = [], model }, { access, promptFile }) => ({
    args: [
      // Its GitHub server would act on real repositories.
      ...['--acp', '--no-auto-update', '--disable-builtin-mcps', '--no-ask-user', '--add-dir', dirname(promptFile)],
      ...(access === 'read' ? ['--available-tools', 'view', 'grep', 'rg', 'glob'] : []),
      ...(model ? ['--model', model] : []),
      ...args,
    ],
    // With this variable set, copilot would also trust the folder and run its hooks.
    env: access === 'read' ? { COPILOT_ALLOW_ALL: undefined } : {},
  }),
  namesModel: true,
  // Notices and errors arrive as single message chunks, and a failed turn has the same stop reason as a good one.
  notice: /^(Info|Warning): .{10}/,
  failure: /^Error: ./,
};

export const copilot: Adapter = {
  name: 'copilot',
  call: overAcp(PRESET),
  install: 'npm install -g @github/copilot',
  minVersion: '1.0.0',
  async inspect({ env }) {
    const hasUser = /"login"\s*:/.test(readIfPresent(join(folderOf(env), 'config.json')) ?? '');
    return { login: hasUser || LOGINS.some((name) => env[name]) ? 'yes' : 'unknown' };
  },
  secrets: ['COPILOT_GITHUB_TOKEN', 'COPILOT_PROVIDER_API_KEY', 'COPILOT_PROVIDER_BEARER_TOKEN'],
  bills: 'your GitHub Copilot plan, or the provider that it is set up with',
  state: (env) => ({
    folders: [folderOf(env)],
    files: [join(homeOf(env), '.config/github-copilot')],
    shared: [keychains(env)],
    settings: ['mcp-config.json', 'lsp-config.json', 'copilot-instructions.md', 'installed-plugins', 'skills'],
  }),
  remedies: {
    login:
      "Run `copilot login`, or set a valid COPILOT_GITHUB_TOKEN. The sandbox hides gh's login and Linux's keyring, " +
      'so those need the variable.',
    billing: 'Raise the budget of your Copilot plan or your provider, or choose another agent.',
  },
};

function folderOf(env: NodeJS.ProcessEnv): string {
  return env.COPILOT_HOME || join(homeOf(env), '.copilot');
}
