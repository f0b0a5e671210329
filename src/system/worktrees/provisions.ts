import { mkdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { bringDependencyFolder, listDependencyFolders } from '../dependencies/folders.ts';
import { exists, statOf } from '../entries.ts';
import { UsageError } from '../errors.ts';
import { isInside } from '../files.ts';
import { Git } from '../git/git.ts';
import { readGitStatus } from '../git/status.ts';
import { runProcess } from '../process.ts';
import { findGitFiles } from '../workspace/git-settings.ts';
import { OWN_FOLDERS } from '../workspace/snapshots.ts';

export const INCLUDE_FILE = '.worktreeinclude';

/** Brings what a project needs and git does not check out. `from` and `to` are the roots of two working trees. */
export async function provision(from: string, to: string): Promise<void> {
  const source = new Git(from);
  await bringSubmodules(from, new Git(to));
  await bringDependencies(from, to);
  const hooks = relative(from, (await findGitFiles(source)).hooks);
  // husky keeps its hooks in an ignored folder, and git skips hooks that are missing without a word.
  const isInTree = isInside(from, join(from, hooks)) && !hooks.startsWith('.git/') && exists(join(from, hooks));
  for (const path of [...(await listIncluded(source)), ...(isInTree ? [hooks] : [])]) {
    if (!exists(join(to, path))) await copy(join(from, path), join(to, path));
  }
}

/** Copies, not links: an install in one worktree must not reach another. What `to` has besides stays. */
export async function bringDependencies(from: string, to: string): Promise<void> {
  for (const folder of listDependencyFolders(await readGitStatus(new Git(from)))) {
    if (exists(join(to, dirname(folder)))) await bringDependencyFolder(folder, { from, to }, copy);
  }
}

async function listIncluded(source: Git): Promise<string[]> {
  if (!exists(join(source.root, INCLUDE_FILE))) return [];
  const listed = await source.fields(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`]);
  return listed.filter((path) => !OWN_FOLDERS.covers(path));
}

/** From the checkout's own clones, so that no network is needed. */
async function bringSubmodules(from: string, target: Git): Promise<void> {
  if (!exists(join(target.root, '.gitmodules'))) return;
  const entries = await target.textIfOk([
    'config',
    '--file',
    '.gitmodules',
    '-z',
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ]);
  for (const [key = '', path = ''] of (entries ?? '').split('\0').map((entry) => entry.split('\n'))) {
    if (!path || !exists(join(from, path, '.git'))) continue;
    const settings = ['protocol.file.allow=always', `${key.replace(/path$/, 'url')}=${join(from, path)}`];
    await target.text([
      ...settings.flatMap((setting) => ['-c', setting]),
      'submodule',
      'update',
      '--quiet',
      '--',
      path,
    ]);
  }
}

async function copy(from: string, to: string): Promise<void> {
  const isFolder = statOf(from)?.isDirectory();
  mkdirSync(isFolder ? to : dirname(to), { recursive: true });
  const { exitCode, output } = await runProcess({
    command: 'cp',
    args: ['-af', isFolder ? `${from}/.` : from, to],
    cwd: '/',
  });
  if (exitCode !== 0) {
    throw new UsageError(
      `${from} could not be copied into a worktree: ${output.trim()}`,
      'Point TMPDIR at a disk with room for it, or run without --jobs and --worktree.',
    );
  }
}
