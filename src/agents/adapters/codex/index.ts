import { succeeded } from '../../../system/process.ts';
import type { Adapter, InspectContext, InspectResult } from '../adapter.ts';
import { callCli } from '../call-cli.ts';
import type { Cli } from '../cli.ts';
import { keychains } from '../grant.ts';
import { reasonOf } from '../inspect.ts';
import { remedyFor } from '../remedies.ts';
import { carriedConfig, codexFolder } from './config.ts';
import { choosesSandbox, launchCodex } from './launch.ts';
import { CodexReader } from './reader.ts';

const CLI: Cli = { launch: launchCodex, createReader: (context) => new CodexReader(context) };

export const codex: Adapter = {
  name: 'codex',
  call: (profile, request) => callCli(CLI, profile, request),
  install: 'npm install -g @openai/codex',
  // The first with --ignore-user-config.
  minVersion: '0.122.0',
  async inspect(context) {
    const { profile, run } = context;
    const login = await checkLogin(context);
    const tried = choosesSandbox(profile) ? undefined : await run('sandbox', '--', 'true');
    // Older releases print their usage, because they expect the platform's name first.
    if (!tried || succeeded(tried) || /^Usage: /m.test(tried.output)) return { login };
    const message = `${profile.name} cannot start its sandbox: ${reasonOf(tried)}`;
    return { login, problems: [{ message, remedy: remedyFor('sandbox', profile) }] };
  },
  secrets: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  billedKeys: () => ['CODEX_API_KEY'],
  state: (env) => ({ folders: [codexFolder(env)], shared: [keychains(env)] }),
  hasOwnSandbox: (profile) => !choosesSandbox(profile),
  remedies: {
    login: 'Run `codex login`, or set a valid CODEX_API_KEY. OPENAI_API_KEY alone is not used.',
    billing:
      'Add credit or raise the spend cap in your OpenAI account, or unset CODEX_API_KEY to use your subscription.',
    account:
      'Your ChatGPT plan does not include Codex. Upgrade it, run `codex login` with another account, or set CODEX_API_KEY.',
    sandbox:
      'Allow unprivileged user namespaces until `codex sandbox -- true` succeeds. In a container that is itself the ' +
      'sandbox, give this agent `args: [--sandbox, danger-full-access]` in angry-ralph.yaml.',
  },
  sessionVariable: 'CODEX_THREAD_ID',
};

async function checkLogin({ profile, env, run }: InspectContext): Promise<InspectResult['login']> {
  // Other providers have logins of their own, which we cannot check.
  if ((carriedConfig(env, 'read', profile.args).settings.model_provider ?? 'openai') !== 'openai') return 'unknown';
  if (env.CODEX_API_KEY) return 'yes';
  const status = await run('login', 'status');
  if (succeeded(status)) return 'yes';
  return /not logged in/i.test(status.output) ? 'no' : 'unknown';
}
