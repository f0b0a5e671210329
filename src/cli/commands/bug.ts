import { realpathSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { BugRequest, ReferencedFile } from '../../phases/bugs/bug.ts';
import { runDiagnosis } from '../../phases/bugs/diagnose/index.ts';
import { runFix } from '../../phases/bugs/fix.ts';
import { runChange } from '../../phases/do.ts';
import { readTextFile } from '../../system/decode.ts';
import { exists } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import { trimMiddle } from '../../system/text.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { invoke } from '../running/invoke.ts';
import { readStdin } from '../stdin.ts';

const MAX_FILE_LENGTH = 100_000;
const MAX_FILE_MEGABYTES = 50;

const RUNNERS = { do: runChange, fix: runFix, diagnose: runDiagnosis };

/** `do`, `fix` and `diagnose`. */
export default async function bug({ name, args, options }: CommandInput): Promise<number> {
  const { cwd, location } = resolveLocation(options);
  // A sentence may begin with an @ too.
  const isFile = (argument: string) =>
    /^@\S+$/.test(argument) || (/^@./.test(argument) && exists(resolve(cwd, argument.slice(1))));
  const typed = args
    .filter((argument) => !isFile(argument))
    .join(' ')
    .trim();
  if (typed === '') {
    const need = name === 'do' ? 'what to change' : 'what is wrong';
    const example = name === 'do' ? 'what should be different' : 'what happens, and what should';
    throw new UsageError(`\`${name}\` needs to be told ${need}.`, `Run \`angry-ralph ${name} [@file…] "${example}"\`.`);
  }
  const files = args
    .filter(isFile)
    .map((argument) => readReferencedFile(location.root, resolve(cwd, argument.slice(1))));
  // With --detach it is the run in the background that reads stdin.
  const text = typed === '-' && !options.detach ? (await readStdin('description')).trim() : typed;
  const request: BugRequest = {
    text,
    files,
    fresh: options.fresh === true,
    uncommitted: options.uncommitted === true,
  };
  const start = RUNNERS[name as keyof typeof RUNNERS];
  return invoke(options, (invocation) => start(invocation, request));
}

function readReferencedFile(root: string, file: string): ReferencedFile {
  const isFolder = exists(file) && statSync(file, { throwIfNoEntry: false })?.isDirectory();
  const rules = { label: 'file', mayBeEmpty: true, maxMegabytes: MAX_FILE_MEGABYTES };
  const content = isFolder ? undefined : trimMiddle(readTextFile(file, rules), MAX_FILE_LENGTH);
  const real = realpathSync(file);
  return { path: isInside(root, real) ? relative(root, real) || '.' : file, content };
}
