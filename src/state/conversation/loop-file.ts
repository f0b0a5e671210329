import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../../system/decode.ts';
import { unlessMissing, writeAtomically } from '../../system/files.ts';
import { keepOutOfGit } from '../../system/git/exclude.ts';
import { type FrontMatter, parseFrontMatter, readField, renderFrontMatter, type Scalar } from './front-matter.ts';

export const LOOP_FILE = '.claude/ralph-loop.local.md';

/** The promise loop inside a conversation. Its file is its only record, and people edit it. */
export interface ConversationLoop {
  /** The folder that holds `.claude`. */
  project: string;
  matter: FrontMatter;
  active: boolean;
  /** The current iteration, or the last one if none is running. */
  iteration: number;
  maxIterations?: number;
  promise?: string;
  session?: string;
  /** Why it is inactive. */
  note?: string;
  /** Why it cannot be run as it is written. */
  fault?: string;
}

const YES = /^(true|yes|on|1)$/i;
const NO = /^(false|no|off|0)$/i;

export function readLoop(project: string): ConversationLoop | undefined {
  const bytes = unlessMissing(() => readFileSync(join(project, LOOP_FILE)));
  if (!bytes) return undefined;
  // A stray NUL would make the file look binary.
  const text = decodeText(bytes) ?? decodeText(bytes.filter((byte) => byte !== 0));
  const parsed = parseFrontMatter(text ?? '');
  const matter = parsed ?? { entries: [], body: '' };
  const faults = parsed ? [] : ['it does not begin with front matter between two --- lines'];
  const count = (key: string) => {
    const value = readField(matter, key);
    if (value === undefined) return undefined;
    if (/^\+?\d+(\.0*)?$/.test(value)) return Number(value);
    faults.push(`${key} is "${value}", not a whole number`);
    return undefined;
  };
  const active = readField(matter, 'active') ?? 'true';
  if (!YES.test(active) && !NO.test(active)) faults.push(`active is "${active}", not true or false`);
  const iteration = count('iteration') ?? 1;
  const maxIterations = count('max_iterations');
  if (matter.body === '' && !readField(matter, 'prompt_file')) faults.push('it holds no prompt');
  return {
    project,
    matter,
    active: !NO.test(active),
    iteration,
    maxIterations,
    promise: readField(matter, 'completion_promise')?.replace(/^<promise>(.*)<\/promise>$/, '$1'),
    session: readField(matter, 'session_id'),
    note: readField(matter, 'note'),
    fault: faults[0] && `${LOOP_FILE} cannot be used: ${faults[0]}.`,
  };
}

export function saveLoop(
  { project, matter }: Pick<ConversationLoop, 'project' | 'matter'>,
  fields: Record<string, Scalar>,
): void {
  keepOutOfGit(project, LOOP_FILE);
  writeAtomically(join(project, LOOP_FILE), renderFrontMatter(matter, fields));
}

export function wasCapped({ active, note = '' }: ConversationLoop): boolean {
  return !active && /max iterations/i.test(note);
}

/** Keeps the file, so that the loop can be resumed. Returns false if no loop was active. */
export function cancelLoop(project: string): boolean {
  const loop = readLoop(project);
  if (!loop?.active || loop.matter.entries.length === 0) return false;
  saveLoop(loop, { active: false, note: `Cancelled in iteration ${loop.iteration}.` });
  return true;
}
