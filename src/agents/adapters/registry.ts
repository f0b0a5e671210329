import { basename } from 'node:path';
import { acpAdapter } from './acp/index.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { commandAdapter } from './command/index.ts';
import { copilot } from './copilot/index.ts';
import { gemini } from './gemini/index.ts';
import { opencode } from './opencode/index.ts';
import { qwen } from './qwen/index.ts';

/** The built-in CLIs. The first installed one is the default builder. */
export const CLIS: readonly Adapter[] = [claude, codex, gemini, opencode, copilot, qwen];
export const CLI_NAMES = CLIS.map(({ name }) => name);

export function cliNamed(name: string): Adapter | undefined {
  return CLIS.find((cli) => cli.name === name);
}

/** The adapter for a user-defined program. If that is a built-in CLI, it needs the same state folders. */
export function adapterFor(protocol: 'command' | 'acp', program: string): Adapter {
  return { ...(protocol === 'acp' ? acpAdapter : commandAdapter), state: cliNamed(basename(program))?.state };
}

/** Where the CLIs keep their logins. */
export function loginPaths(env: NodeJS.ProcessEnv): string[] {
  // A login may be left in the usual place after a variable has moved it.
  const states = CLIS.flatMap(({ state }) => (state ? [state(env), state({ HOME: env.HOME })] : []));
  return states.flatMap(({ folders, files = [] }) => [...folders, ...files]);
}

/** The environment for commands that run an agent's code: tests, checks, setup and hooks. */
export function withoutAgentCredentials(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const names = CLIS.flatMap(({ secrets = [] }) => secrets);
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !names.includes(name)));
}
