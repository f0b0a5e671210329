import { join } from 'node:path';
import { UsageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { which } from '../system/which.ts';
import { compiled } from './compiler/cache.ts';
import type { Script } from './scripts.ts';

export type CommandLine = readonly [string, ...string[]];

/** What one iteration runs. */
export interface Step {
  /** The subject of a sentence about it. */
  title: string;
  /** A script's file. A plain command has none. */
  path?: string;
  commandLine: (signal: AbortSignal) => CommandLine | Promise<CommandLine>;
}

const SHELL = which('bash') ?? '/bin/sh';

export function scriptStep({ name, file }: Script, root: string): Step {
  const path = join(root, file);
  const title = `The script "${name}" (${file})`;
  if (file.endsWith('.sh')) return { title, path, commandLine: () => [SHELL, path] };
  return {
    title,
    path,
    commandLine: async (signal) => [
      process.execPath,
      '--enable-source-maps',
      await compiled({ title, path, root }, signal),
    ],
  };
}

export function shellStep(pipeline: string): Step {
  return { title: titleOf(pipeline), commandLine: () => [SHELL, '-c', pipeline] };
}

export function commandStep(words: CommandLine, root: string, env: NodeJS.ProcessEnv): Step {
  if (!which(words[0], env, root)) {
    throw new UsageError(
      `${titleOf(words[0])} was not found, or cannot be run.`,
      "Check its name and the PATH. For shell syntax, use loopx --shell '<pipeline>'.",
    );
  }
  return { title: titleOf(words.join(' ')), commandLine: () => words };
}

function titleOf(command: string): string {
  return `The command \`${oneLine(command, 80)}\``;
}
