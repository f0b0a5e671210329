import { NeedsPerson } from '../errors.ts';
import { hasShape, isListOf, isText, orAbsent } from '../shape.ts';
import { listed, shellQuote } from '../text.ts';

const MAX_PATHS_IN_COMMAND = 50;

/** Something that a step did beyond changing the tree. It has been undone where that is possible. */
export interface Incident {
  kind: keyof typeof DESCRIPTIONS;
  paths: string[];
  /** The ref or folder that holds what was undone. */
  savedAt?: string;
}

const DESCRIPTIONS = {
  'read-only-write': 'changed files in a read-only step; that was undone',
  'user-files': 'changed or deleted uncommitted files of yours; they were put back',
  spec: 'changed the spec, or you did during its step; that was set aside',
  'git-settings': "changed git's hooks or configuration; that was undone",
  'head-moved': 'committed or switched branch; HEAD was put back',
  'ignored-files': 'made ignored files, which a commit would not hold; they were moved aside',
  'ignored-lost': 'deleted ignored files that have no backup',
  'dependency-folder': 'made a dependency folder that git does not ignore',
  'nested-repository': 'made a git repository inside this one; its .git was moved aside',
  submodule: 'changed a submodule, which a commit here would not hold',
};

export const isIncident = hasShape<Incident>({
  kind: (kind): kind is Incident['kind'] => isText(kind) && Object.hasOwn(DESCRIPTIONS, kind),
  paths: isListOf(isText),
  savedAt: orAbsent(isText),
});

/** A sentence with `who` as its subject. */
export function describeIncident(who: string, { kind, paths, savedAt }: Incident): string {
  const which = paths.length > 0 ? `: ${listed(paths)}` : '';
  return `${who} ${DESCRIPTIONS[kind]}${which}${savedAt ? ` (saved in ${savedAt})` : ''}.`;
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

/** Our work cannot be shown without overwriting the user's. */
export class UserFileInTheWay extends NeedsPerson {
  constructor(paths: string[]) {
    super(
      `The work changes files in which you have uncommitted changes: ${listed(paths)}.`,
      'Commit or stash those changes, then run `angry-ralph resume`.',
    );
  }
}

export function describeUnfinishedWork(savedAt: string): string {
  return `Unfinished work was taken out of the working tree. See it with: git show ${savedAt}`;
}
