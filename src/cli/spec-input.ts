import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { nameOf } from '../phases/pipeline/documents/stored-spec.ts';
import { LEFTOVER_PATHS } from '../phases/pipeline/opening/salvage.ts';
import type { NamedSpec } from '../phases/pipeline/state.ts';
import { readDocument } from '../plan/specs/document.ts';
import { fetchIssue, parseIssue } from '../plan/specs/issue.ts';
import { copyOf, MAX_FILE_MEGABYTES, type SpecFile, STDIN } from '../plan/specs/spec.ts';
import { readBytes } from '../system/decode.ts';
import { UsageError } from '../system/errors.ts';
import { isInside, unlessMissing } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import { type CommandInput, resolveLocation } from './input.ts';
import { readStdinBytes } from './stdin.ts';
import { COMMAND_NAMES, suggestCommand } from './suggestions.ts';

/** What the arguments name. Stdin and issues are read here, once; files are read by the run. */
export async function readSpecArguments(input: CommandInput): Promise<NamedSpec> {
  const { cwd, location } = resolveLocation(input.options);
  refuseMistakes(input, cwd);
  const named: NamedSpec = { sources: [], copies: [] };
  for (const typed of new Set(input.args)) {
    const path = pathOf(cwd, typed);
    const stat = unlessMissing(() => statSync(path));
    const issue = !stat && parseIssue(typed);
    let copy: SpecFile | undefined;
    if (typed === '-') copy = piped(await readStdinBytes('spec', MAX_FILE_MEGABYTES));
    else if (issue) copy = await fetchIssue(issue, cwd);
    else if (!stat && /^https?:\/\//.test(typed))
      throw new UsageError(
        `${typed} is a URL but no GitHub issue, and only issues are fetched.`,
        'Save the page as a file.',
      );
    // A pipe, such as `<(cat a b)`, cannot be read twice.
    else if (stat?.isFIFO()) copy = piped(readBytes(path, `The spec ${path}`, MAX_FILE_MEGABYTES));

    if (copy) named.copies.push(copy);
    named.sources.push(copy ? copy.source : nameOfSource(location.root, path, typed));
  }
  return named;
}

function piped(bytes: Buffer): SpecFile {
  const document = readDocument(bytes, 'The spec on stdin');
  return { ...document, ...copyOf(STDIN, document.text) };
}

/** What the run itself writes cannot be its spec, or every step would look like a change to the spec. */
function nameOfSource(root: string, path: string, typed: string): string {
  const name = nameOf(root, path);
  const real = resolve(root, name);
  if (isInside(real, root))
    throw new UsageError(`${typed} is a folder that holds the whole project.`, "Name the spec's own files or folder.");
  if (LEFTOVER_PATHS.some((own) => isInside(real, resolve(root, own)) || isInside(resolve(root, own), real)))
    throw new UsageError(`${typed} is where the run writes its own documents.`, 'Copy the spec to another place.');
  return name;
}

function pathOf(cwd: string, typed: string): string {
  return existsSync(resolve(cwd, typed)) ? resolve(cwd, typed) : resolve(cwd, typed.replace(/^@/, ''));
}

function refuseMistakes({ name, args }: CommandInput, cwd: string): void {
  const [first] = args;
  if (first === undefined) {
    throw new UsageError(
      'No spec was given.',
      'Run `angry-ralph <spec>`, or `angry-ralph resume` to go on with a run.',
    );
  }
  if (first === '-' || existsSync(pathOf(cwd, first))) return;
  if (args.length > 1 && existsSync(pathOf(cwd, args.join(' '))))
    throw new UsageError(`The spec ${first} does not exist.`, 'Quote a path that has spaces in it.');
  if (/\s/.test(first) && !/\.\w+$|\/$/.test(first))
    throw new UsageError(
      `The spec "${oneLine(first, 80)}" does not exist: a spec is named by its path.`,
      'To give the text itself, pipe it to `angry-ralph -`. To work on it with no plan, use `angry-ralph loop`.',
    );
  // `run` is the default command, so a mistyped command arrives here as a spec.
  if (name !== 'run' || !/^[a-z-]+$/.test(first)) return;
  if (COMMAND_NAMES.includes(first))
    throw new UsageError(
      `${first} is a command of its own, not a spec.`,
      `Run \`angry-ralph ${first}\`, without \`run\`.`,
    );
  const remedy = suggestCommand(first) ?? 'Check the path, or see `angry-ralph --help` for the commands.';
  throw new UsageError(`"${first}" is an unknown command, and no spec file of that name exists.`, remedy);
}
