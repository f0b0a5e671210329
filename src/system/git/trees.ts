import { join } from 'node:path';
import { withTempFolder } from '../temp.ts';
import { type Git, nulTerminated, type TreeEntry } from './git.ts';

const SCRATCH_IDENTITY = {
  GIT_AUTHOR_NAME: 'angry-ralph',
  GIT_AUTHOR_EMAIL: 'angry-ralph@localhost',
  GIT_COMMITTER_NAME: 'angry-ralph',
  GIT_COMMITTER_EMAIL: 'angry-ralph@localhost',
};

/** A path's new state: either text or an existing object. With neither, the path is deleted. */
export interface TreeEdit {
  path: string;
  content?: string;
  entry?: TreeEntry;
}

/** Returns a new tree with these edits. No working file is touched. */
export async function editTree(git: Git, tree: string, edits: readonly TreeEdit[]): Promise<string> {
  if (edits.length === 0) return tree;
  const lines: string[] = [];
  for (const { path, content, entry } of edits) {
    const oid =
      content === undefined ? entry?.oid : await git.text(['hash-object', '-w', '--stdin'], { input: content });
    lines.push(oid ? `${entry?.mode ?? '100644'} ${oid}\t${path}` : `0 ${'0'.repeat(tree.length)}\t${path}`);
  }
  return withScratchIndex(git, tree, (scratch) =>
    scratch.text(['update-index', '--add', '--replace', '-z', '--index-info'], { input: nulTerminated(lines) }),
  );
}

/** Returns `to`, with the paths that `choose` picks put back as they are in `from`. */
export async function revertPaths(git: Git, from: string, to: string, choose: (path: string) => boolean) {
  const chosen = (await git.changes(from, to)).filter(({ path }) => choose(path));
  return editTree(
    git,
    to,
    chosen.map(({ path, before }) => ({ path, entry: before })),
  );
}

/** The paths in `conflicts` hold conflict markers, or one side's version where the other deleted the file. */
export interface Merged {
  tree: string;
  conflicts: string[];
}

/** Makes the change `from` → `to` on top of `onto`. */
export async function mergeChange(git: Git, from: string, to: string, onto: string): Promise<Merged> {
  if (from === onto) return { tree: to, conflicts: [] };
  if (from === to) return { tree: onto, conflicts: [] };
  const base = await scratchCommit(git, from, 'base');
  const sides = await Promise.all([onto, to].map((tree) => scratchCommit(git, tree, 'side', base)));
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ...sides];
  const [tree = '', ...conflicts] = await git.fields(args, { mayExit: 1 });
  return { tree, conflicts };
}

/** Returns a tree of every working file that is not ignored. */
export function captureEverything(git: Git, headTree: string): Promise<string> {
  return withScratchIndex(git, headTree, (scratch) => scratch.textIfOk(['add', '--all', '--ignore-errors']));
}

/** Returns `tree`, updated with the current content of these working files. */
export function captureFiles(git: Git, tree: string, paths: readonly string[]): Promise<string> {
  const args = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  return withScratchIndex(git, tree, (scratch) => scratch.textIfOk(args, { input: nulTerminated(paths) }));
}

/** A commit for our own refs: unsigned, and possible without a git identity. */
export function scratchCommit(git: Git, tree: string, message: string, parent?: string | null): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree];
  return git.text(args, { input: `${message}\n`, env: SCRATCH_IDENTITY });
}

/** The user's diff drivers and colours are kept out, so that the result reads the same everywhere. */
export function diffText(git: Git, from: string, to: string, options: string[] = []): Promise<Buffer> {
  return git.bytes(['diff-tree', '-r', '-p', '--no-ext-diff', '--no-textconv', '--no-color', ...options, from, to]);
}

function withScratchIndex(git: Git, tree: string, change: (scratch: Git) => Promise<unknown>): Promise<string> {
  return withTempFolder('index', async (folder) => {
    const scratch = git.withIndex(join(folder, 'index'));
    await scratch.text(['read-tree', tree]);
    await change(scratch);
    return scratch.text(['write-tree']);
  });
}
