import { tmpdir } from 'node:os';
import { NeedsPerson } from '../../system/errors.ts';
import { describeExit, type ProcessResult, runProcess, succeeded } from '../../system/process.ts';
import { oneLine } from '../../system/text.ts';
import { which } from '../../system/which.ts';
import { type InspectResult, type ProblemKind, programOf, type SpawnedProfile } from './adapter.ts';
import { remedyFor } from './remedies.ts';

const PROBE_DEADLINE_MS = 30_000;

interface Inspection extends Required<InspectResult> {
  path?: string;
  version?: string;
}

/** Where the agent's program is, without running it. */
export function findProgram(profile: SpawnedProfile, cwd: string): string | undefined {
  return which(programOf(profile), { ...process.env, ...profile.env }, cwd);
}

/** The variable whose API key this CLI would bill in place of a subscription. */
export function billedKey(profile: SpawnedProfile, environment: NodeJS.ProcessEnv): string | undefined {
  const env = { ...environment, ...profile.env };
  return profile.adapter.billedKeys?.(env).find((name) => env[name]);
}

/** Checks what can be checked without calling a model. */
export async function inspectCli(profile: SpawnedProfile, checkout = process.cwd()): Promise<Inspection> {
  const { adapter } = profile;
  const problem = (kind: ProblemKind, what: string) => ({
    message: `${profile.name} ${what}`,
    remedy: remedyFor(kind, profile),
  });
  const path = findProgram(profile, checkout);
  if (!path) {
    return {
      login: 'unknown',
      problems: [problem('missing', `is not installed: ${programOf(profile)} was not found.`)],
    };
  }

  // Without this variable, gemini takes twice as long to start.
  const env = { GEMINI_CLI_NO_RELAUNCH: 'true', ...process.env, ...profile.env };
  const run = (...args: string[]) =>
    runProcess({ command: path, args, cwd: tmpdir(), env, deadlineMs: PROBE_DEADLINE_MS });
  const versionRun = await run('--version');
  if (!succeeded(versionRun)) {
    return { path, login: 'unknown', problems: [problem('missing', `does not run: ${reasonOf(versionRun)}`)] };
  }
  const version = /^(?!WARNING).*?(\d+\.\d+\.\d+(?:[\w.+-]*\w)?)/m.exec(versionRun.output)?.[1];
  const { minVersion = '0' } = adapter;
  if (version && version.localeCompare(minVersion, 'en', { numeric: true }) < 0) {
    const message = `${profile.name} is too old: ${minVersion} or later is needed.`;
    return {
      path,
      version,
      login: 'unknown',
      problems: [{ message, remedy: `Update it with \`${adapter.install}@latest\`.` }],
    };
  }

  try {
    const { login = 'unknown', problems = [] } = (await adapter.inspect?.({ profile, env, checkout, run })) ?? {};
    if (login === 'no') problems.push(problem('login', 'is not logged in.'));
    return { path, version, login, problems };
  } catch (error) {
    if (!(error instanceof NeedsPerson)) throw error;
    return { path, version, login: 'unknown', problems: [{ message: error.message, remedy: error.remedy }] };
  }
}

export function reasonOf({ ending, output, exitCode }: ProcessResult): string {
  if (ending === 'deadline') return `no answer within ${PROBE_DEADLINE_MS / 1000} s`;
  return oneLine(output.replace(/^WARNING.*$/gm, ''), 300) || `it ${describeExit({ exitCode })}`;
}
