import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NeedsPerson } from '../../system/errors.ts';
import { describeExit, type ProcessResult, runProcess, succeeded } from '../../system/process.ts';
import { oneLine } from '../../system/text.ts';
import { which } from '../../system/which.ts';
import type { CliName, CliProfile, SpawnedProfile } from '../port.ts';
import { carriedConfig } from './codex/config.ts';
import { choosesSandbox } from './codex/launch.ts';
import { authMethod, geminiFolder } from './gemini/auth.ts';
import { remedyFor, type Trouble } from './remedies.ts';
import { programOf } from './spawn.ts';

const PROBE_DEADLINE_MS = 15_000;
const ENV_FILES = ['.env', '.gemini/.env'];

type Login = 'yes' | 'no' | 'unknown';
type Probe = (...args: string[]) => Promise<ProcessResult>;

interface Inspection {
  path?: string;
  version?: string;
  /** `yes` means that a login or key is there. Only a model call could show that it is valid. */
  login: Login;
  problems: { message: string; remedy: string }[];
}

/** Where the agent's program is, without running it. */
export function findProgram(profile: SpawnedProfile, cwd: string): string | undefined {
  return which(programOf(profile), { ...process.env, ...profile.env }, cwd);
}

/** The variable whose API key this CLI would bill in place of a subscription. */
export function billedKey(profile: CliProfile, environment: NodeJS.ProcessEnv): string | undefined {
  const env = { ...environment, ...profile.env };
  return keysUsedBy(profile.cli, env).find((name) => env[name]);
}

/** Checks what can be checked without calling a model. */
export async function inspectCli(profile: CliProfile): Promise<Inspection> {
  const problem = (trouble: Trouble, what: string) => ({
    message: `${profile.name} ${what}`,
    remedy: remedyFor(trouble, profile),
  });
  const path = findProgram(profile, process.cwd());
  if (!path) {
    return {
      login: 'unknown',
      problems: [problem('missing', `is not installed: ${programOf(profile)} was not found.`)],
    };
  }

  const env = { ...process.env, ...profile.env };
  const probe: Probe = (...args) =>
    runProcess({
      command: path,
      args,
      cwd: tmpdir(),
      env: { GEMINI_CLI_NO_RELAUNCH: 'true', ...env },
      deadlineMs: PROBE_DEADLINE_MS,
    });
  const versionRun = await probe('--version');
  if (!succeeded(versionRun)) {
    return { path, login: 'unknown', problems: [problem('missing', `does not run: ${reasonOf(versionRun)}`)] };
  }

  const version = /^(?!WARNING).*?(\d+\.\d+\.\d+[\w.+-]*)/m.exec(versionRun.output)?.[1];
  const problems: Inspection['problems'] = [];
  const [login, sandboxRun] = await Promise.all([
    LOGIN_CHECKS[profile.cli](env, probe).catch((error): Login => {
      if (!(error instanceof NeedsPerson)) throw error;
      problems.push({ message: error.message, remedy: error.remedy });
      return 'unknown';
    }),
    profile.cli === 'codex' && !choosesSandbox(profile) ? probe('sandbox', '--', 'true') : undefined,
  ]);
  if (sandboxRun && !succeeded(sandboxRun) && problems.length === 0) {
    problems.push(problem('sandbox', `cannot start its sandbox: ${reasonOf(sandboxRun)}`));
  }
  if (login === 'no') problems.push(problem('login', 'is not logged in.'));
  return { path, version, login, problems };
}

const LOGIN_CHECKS: Record<CliName, (env: NodeJS.ProcessEnv, probe: Probe) => Promise<Login>> = {
  async claude(_env, probe) {
    const answer = /"loggedIn":\s*(true|false)/.exec((await probe('auth', 'status')).output)?.[1];
    if (answer === undefined) return 'unknown';
    return answer === 'true' ? 'yes' : 'no';
  },
  async codex(env, probe) {
    // Another provider signs in as it pleases.
    if ((carriedConfig(env, 'read').settings.model_provider ?? 'openai') !== 'openai') return 'unknown';
    if (env.CODEX_API_KEY) return 'yes';
    const status = await probe('login', 'status');
    if (succeeded(status)) return 'yes';
    return /not logged in/i.test(status.output) ? 'no' : 'unknown';
  },
  // It has no command for this, and may keep a login in the system's keychain or a key in an `.env` file.
  async gemini(env) {
    const has = (name: string) => existsSync(join(geminiFolder(env), name));
    const method = authMethod(env);
    if (method === undefined) return has('.env') || ENV_FILES.some((path) => existsSync(path)) ? 'unknown' : 'no';
    const isThere =
      method === 'gemini-api-key' ? env.GEMINI_API_KEY : method === 'oauth-personal' && has('oauth_creds.json');
    return isThere ? 'yes' : 'unknown';
  },
};

function keysUsedBy(cli: CliName, env: NodeJS.ProcessEnv): string[] {
  if (cli === 'codex') return ['CODEX_API_KEY'];
  if (cli === 'claude') {
    const usesCloud = ['BEDROCK', 'VERTEX', 'FOUNDRY'].some((cloud) =>
      /^(1|true)$/.test(env[`CLAUDE_CODE_USE_${cloud}`] ?? ''),
    );
    return usesCloud ? [] : ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];
  }
  const method = authMethod(env);
  if (method === 'vertex-ai') return ['GOOGLE_API_KEY'];
  return method === 'gemini-api-key' ? ['GEMINI_API_KEY'] : [];
}

function reasonOf({ ending, output, exitCode }: ProcessResult): string {
  if (ending === 'deadline') return `no answer within ${PROBE_DEADLINE_MS / 1000} s`;
  return oneLine(output.replace(/^WARNING.*$/gm, ''), 300) || `it ${describeExit({ exitCode })}`;
}
