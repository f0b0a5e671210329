import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { exists, statOf } from '../entries.ts';
import { UsageError } from '../errors.ts';
import { isInside, listFolder } from '../files.ts';
import { Git } from '../git/git.ts';
import { readGitStatus } from '../git/status.ts';
import { dependencyFolderOf } from '../paths.ts';
import { runProcess } from '../process.ts';
import { findGitFiles } from '../workspace/git-settings.ts';
import { OWN_FOLDERS } from '../workspace/snapshots.ts';
import { relocateVirtualEnvironment } from './python.ts';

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
  const { ignored, untracked } = await readGitStatus(new Git(from));
  const folders = [...ignored, ...untracked].flatMap((path) => dependencyFolderOf(`${path}/`) ?? []);
  const metadata = ignored.filter((path) => path.endsWith('.egg-info/'));
  for (const folder of new Set([...folders, ...metadata])) {
    if (!exists(join(to, dirname(folder)))) continue;
    await copy(join(from, folder), join(to, folder));
    for (const link of packageLinksIn(from, folder)) retarget(link, from, to);
    relocateVirtualEnvironment(join(to, folder), from, to);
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

/** Where workspaces and `npm link` put theirs: `name`, `@scope/name` and `.bin/name`. */
function packageLinksIn(root: string, folder: string): string[] {
  const entries = (path: string) => listFolder(join(root, path)).map((name) => join(path, name));
  const all = entries(folder).flatMap((path) => (/\/(@[^/]+|\.bin)$/.test(path) ? entries(path) : path));
  return all.filter((path) => statOf(join(root, path))?.isSymbolicLink());
}

/** A link into the project must lead to the worktree's code, and a link out of it to where it led before. */
function retarget(link: string, from: string, to: string): void {
  const written = readlinkSync(join(from, link));
  const target = resolve(from, dirname(link), written);
  const isInward = isInside(from, target);
  if (isInward !== isAbsolute(written)) return;
  rmSync(join(to, link));
  symlinkSync(isInward ? join(to, relative(from, target)) : target, join(to, link));
}
