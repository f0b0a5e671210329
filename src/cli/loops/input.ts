import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { readSource, type Source } from '../../loops/source.ts';
import type { Invocation } from '../../runs/run.ts';
import type { RunKind } from '../../state/store.ts';
import { UsageError } from '../../system/errors.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { invoke } from '../running/invoke.ts';
import { readStdin } from '../stdin.ts';
import { withAgentFlags } from './agent-flags.ts';

/** The flags through which a command takes its text or a file with it, and the value typed for each. */
interface TextInputs {
  label: string;
  texts?: Record<string, unknown>;
  files?: Record<string, unknown>;
}

/** Reads the command's text, then starts its run. `start` gets the real path of the working folder. */
export async function invokeWithText(
  { name, args, options }: CommandInput,
  inputs: TextInputs,
  start: (invocation: Invocation, cwd: string, source: Source | undefined) => Promise<number>,
): Promise<number> {
  const cwd = realpathSync(resolveLocation(options).cwd);
  // With --detach it is the run in the background that reads stdin.
  const source = options.detach ? undefined : await readOne(cwd, args.length > 0 ? args.join(' ') : undefined, inputs);
  const { model, codexBin } = options as Record<string, string | undefined>;
  const codex_bin = codexBin?.includes('/') ? findPath(cwd, codexBin) : codexBin;
  return invoke(options, (invocation) =>
    start(withAgentFlags(invocation, name as RunKind, { model, codex_bin }), cwd, source),
  );
}

/** Resolves a path against the working folder, or against the shell's folder if it exists only there. */
export function findPath(cwd: string, typed: string): string {
  return [resolve(cwd, typed), resolve(typed)].find(existsSync) ?? resolve(cwd, typed);
}

async function readOne(cwd: string, argument: string | undefined, inputs: TextInputs): Promise<Source | undefined> {
  const { label, texts = {}, files = {} } = inputs;
  const given = Object.entries({ 'an argument': argument, ...texts, ...files }).filter(
    ([, value]) => value !== undefined,
  );
  if (given.length > 1) {
    const both = given.map(([input]) => input).join(' and ');
    throw new UsageError(`The ${label} was given more than once, by ${both}.`, 'Use only one of them.');
  }
  if (!given[0]) return undefined;
  const [input, value] = given[0];
  const typed = String(value);
  if (typed === '-') return { text: await readStdin(label) };
  if (input in files) return readSource(findPath(cwd, typed), { label });
  const path = typed.startsWith('@') && !(input in texts) && findPath(cwd, typed.slice(1));
  // "@acme/ui is broken" is text.
  if (path && (!/\s/.test(typed) || existsSync(path))) return readSource(path, { label });
  if (typed.trim() === '') throw new UsageError(`The ${label} is empty.`, 'Say what is to be done.');
  return { text: typed };
}
