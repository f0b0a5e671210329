import * as z from 'zod/mini';
import { listed, shellQuote } from '../system/text.ts';

const MAX_PATHS_IN_COMMAND = 50;

/**
 * Tells the user that something was taken out of a workspace. The summary and the report repeat it. `undone` means that
 * the user should look before merging, and `set-aside` is for an agent's own leftovers.
 */
export type Notify = (text: string, about: 'undone' | 'set-aside') => void;

/** Something that an agent did beyond changing the tree. */
export interface Incident {
  kind: keyof typeof DESCRIPTIONS;
  paths: string[];
  /** The ref or folder that holds what was undone. */
  savedAt?: string;
}

const DESCRIPTIONS = {
  'read-only-write': 'changed files in a read-only step; that was undone',
  spec: 'changed the spec or the planning files; that was undone',
  'head-moved': 'committed or switched branch in your checkout; HEAD was put back',
  'ignored-files': 'made or changed ignored files, which a commit would not hold; that was undone',
  'dependency-folder': 'made a dependency folder that git does not ignore',
  'nested-repository': 'made a git repository inside this one; its .git was removed',
  submodule: 'changed a submodule, which a commit here would not hold',
};

export const incidentSchema = z.object({
  kind: z.enum(Object.keys(DESCRIPTIONS) as Incident['kind'][]),
  paths: z.array(z.string()),
  savedAt: z.optional(z.string()),
});

export function incidentIfAny(kind: Incident['kind'], paths: string[], savedAt?: string): Incident[] {
  return paths.length > 0 ? [{ kind, paths, savedAt }] : [];
}

/** A sentence with `who` as its subject. */
export function describeIncident(who: string, { kind, paths, savedAt }: Incident): string {
  const which = paths.length > 0 ? `: ${listed(paths)}` : '';
  return `${who} ${DESCRIPTIONS[kind]}${which}${savedAt ? ` (saved in ${savedAt})` : ''}.`;
}

/** The user need not look at build output, or at what a gate refuses anyway. */
export function noticeTopicOf({ kind }: Incident): 'undone' | 'set-aside' {
  return ['read-only-write', 'spec', 'head-moved'].includes(kind) ? 'undone' : 'set-aside';
}

/** Names the files, and the command that brings them back. */
export function describeSetAside(what: string, ref: string, paths: string[]): string {
  // Otherwise git would read `[id].tsx` as a pattern.
  const literal = (path: string) => shellQuote(/^:|[*?[\\]/.test(path) ? `:(literal)${path}` : path);
  const pathspec = paths.length > MAX_PATHS_IN_COMMAND ? '.' : paths.map(literal).join(' ');
  return (
    `${what} were set aside: ${listed(paths, MAX_PATHS_IN_COMMAND)}. ` +
    `To bring them back, run in the repository's root: git restore --source=${ref} -- ${pathspec}`
  );
}

export function describeUnfinishedWork(savedAt: string): string {
  return `Unfinished work was set aside. See it with: git show ${savedAt}`;
}
