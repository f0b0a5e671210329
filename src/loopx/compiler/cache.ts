import { accessSync, constants, mkdirSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { messageOf, Rejected, UsageError } from '../../system/errors.ts';
import { isObject, parseJson, readIfPresent } from '../../system/files.ts';
import { hashOf } from '../../system/hash.ts';
import { packagePath } from '../../system/package.ts';
import { cacheFolder } from '../folders.ts';
import { STAMPS_MARK, stampOf } from './stamps.ts';

interface Source {
  title: string;
  path: string;
  root: string;
}

/** The path of the script as plain JavaScript. It is compiled again only when something that went into it has changed. */
export async function compiled({ title, path, root }: Source, signal: AbortSignal): Promise<string> {
  const compiler = packagePath('dist', 'loopx', 'compiler.js');
  const key = hashOf([path, compiler, process.version].join('\0'), 16);
  const target = join(cacheFolder(), `${parse(path).name}-${key}.mjs`);
  if (isCurrent(target)) return target;

  prepareCache();
  const { runProcess } = await import('../../system/process.ts');
  // In a process of its own: a signal can end it, and a loop that runs for days does not carry its memory.
  // esbuild looks for Node on the PATH.
  const env = { ...process.env, PATH: dirname(process.execPath) };
  const { exitCode, output } = await runProcess({
    command: process.execPath,
    args: [compiler, path, target],
    cwd: root,
    env,
    signal,
  });
  if (exitCode !== 0) throw new Rejected(`${title} does not compile.\n${output.trim()}`, 'Fix it, then run again.');
  return target;
}

function isCurrent(target: string): boolean {
  const code = readIfPresent(target) ?? '';
  const stamps = parseJson(code.slice(code.lastIndexOf(STAMPS_MARK) + STAMPS_MARK.length));
  return isObject(stamps) && Object.entries(stamps).every(([path, stamp]) => stampOf(path) === stamp);
}

function prepareCache(): void {
  try {
    mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    accessSync(cacheFolder(), constants.W_OK);
  } catch (error) {
    throw new UsageError(
      `Compiled scripts cannot be kept: ${messageOf(error)}`,
      'Set XDG_CACHE_HOME to a folder that you can write to.',
    );
  }
}
