import { z } from 'zod';
import { withoutAgentCredentials } from '../agents/adapters/registry.ts';
import { UsageError } from '../system/errors.ts';
import { parseJson } from '../system/files.ts';
import { describeOutput, runProcess } from '../system/process.ts';
import { which } from '../system/which.ts';

const DEADLINE_MS = 60_000;
/** A push runs the user's pre-push hook, which may run their tests. */
export const PUSH_DEADLINE_MS = 900_000;
const TOKEN_VARIABLES = ['GH_TOKEN', 'GH_ENTERPRISE_TOKEN'];
const withheld: NodeJS.ProcessEnv = {};

export interface RemoteOptions {
  cwd: string;
  signal?: AbortSignal;
  deadlineMs?: number;
}

/** Hides gh's token from everything but `runRemote`. Used by commands whose agents read what others wrote on GitHub. */
export function withholdToken(): void {
  for (const name of TOKEN_VARIABLES) {
    if (process.env[name]) withheld[name] = process.env[name];
    delete process.env[name];
  }
}

/** Runs gh, or a git command that talks to a remote, with no prompt. */
export async function runRemote(
  { cwd, signal, deadlineMs = DEADLINE_MS }: RemoteOptions,
  command: string,
  ...args: string[]
) {
  const env = {
    // A pre-push hook may run the agents' code.
    ...withoutAgentCredentials(process.env),
    ...withheld,
    GIT_TERMINAL_PROMPT: '0',
    GH_PROMPT_DISABLED: '1',
    GH_NO_UPDATE_NOTIFIER: '1',
    // Colours that the user has forced would get into the JSON.
    CLICOLOR_FORCE: '0',
    GH_FORCE_TTY: '',
  };
  const chunks: Buffer[] = [];
  const onStdout = (chunk: Buffer) => chunks.push(chunk);
  const result = await runProcess({ command, args, cwd, env, deadlineMs, signal, keepDaemons: true, onStdout });
  return { ...result, stdout: Buffer.concat(chunks).toString() };
}

export function requireGh(who: string): void {
  if (which('gh')) return;
  throw new UsageError(
    `${who} needs gh, the GitHub CLI, which is not on the PATH.`,
    'Install it: https://cli.github.com',
  );
}

/** Asks gh for a repository's or pull request's URL. The default is the base repository, or this branch's pull request. */
export async function addressOf(options: RemoteOptions, what: 'repo' | 'pr', ...name: string[]): Promise<URL> {
  const result = await runRemote(options, 'gh', what, 'view', '--json', 'url', '--', ...name);
  const { data } = z.object({ url: z.url() }).safeParse(parseJson(result.stdout));
  if (data) return new URL(data.url);
  throw new UsageError(
    `gh could not find the ${what === 'pr' ? 'pull request' : 'repository'}. ${describeOutput(result)}`,
    `${what === 'pr' ? 'Give its number or address' : 'Check `git remote -v`'}, and check \`gh auth status\`.`,
  );
}
