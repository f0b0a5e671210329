import { join, relative, resolve } from 'node:path';
import { exists, statOf } from '../entries.ts';
import { listFolder } from '../files.ts';
import type { Git } from '../git/git.ts';
import type { Attic } from './attic.ts';
import { FileBackup } from './file-backup.ts';
import type { Incident } from './incident.ts';

interface GitFiles {
  index: string;
  config: string;
  exclude: string;
  hooks: string;
}

/** git's hooks and configuration, as they were before a step. Worktrees share them, and so share one of these. */
export class GitSettings {
  private readonly backup: FileBackup;
  private readonly holders = new Set<object>();

  private constructor(
    private readonly git: Git,
    private readonly attic: Attic,
    public files: GitFiles,
    folder: string,
    private readonly guards: (absolutePath: string) => boolean,
  ) {
    this.backup = new FileBackup(folder, git.root);
  }

  static async open(git: Git, attic: Attic, folder: string, guards = (_path: string) => true): Promise<GitSettings> {
    return new GitSettings(git, attic, await findGitFiles(git), folder, guards);
  }

  /** While another step is under way, a change may be that step's, and so is not taken for the user's. */
  hold(holder: object): void {
    this.release(holder);
    if (this.holders.size === 0) this.backup.hold(this.paths());
    this.holders.add(holder);
  }

  release(holder: object): void {
    this.holders.delete(holder);
  }

  /** After `setup`, which may install hooks. */
  async accept(): Promise<void> {
    this.files = await findGitFiles(this.git);
    this.backup.hold(this.paths());
  }

  async putBack(choose: (absolutePath: string) => boolean): Promise<Incident[]> {
    const { backup, files } = this;
    const isHarmless = backup.changed().includes(files.config) && (await this.onlyBranchesDiffer());
    const held = new Set(backup.paths);
    const changed = [...backup.changed(), ...this.paths().filter((path) => !held.has(path) && exists(path))]
      .filter(choose)
      .filter((path) => !(isHarmless && path === files.config));
    if (changed.length === 0) return [];
    const savedAt = this.attic.displace('git-settings', backup, changed);
    return [{ kind: 'git-settings', paths: changed.map((path) => relative(this.git.root, path)), savedAt }];
  }

  // Linked worktrees share one configuration, and `git push -u` in another of them writes to it.
  private async onlyBranchesDiffer(): Promise<boolean> {
    const read = async (file: string) =>
      (await this.git.textIfOk(['config', '--file', file, '--list']))
        ?.replace(/^branch\..*$/gm, '')
        .replace(/\n+/g, '\n')
        .trim();
    return (await read(this.files.config)) === (await read(this.backup.copyOf(this.files.config)));
  }

  private paths(): string[] {
    const { config, exclude, hooks } = this.files;
    const scripts = listFolder(hooks)
      .filter((name) => !name.endsWith('.sample'))
      .map((name) => join(hooks, name))
      .filter((path) => !statOf(path)?.isDirectory());
    return [config, exclude, ...scripts].filter(this.guards);
  }
}

export async function findGitFiles(git: Git): Promise<GitFiles> {
  const [paths, configured] = await Promise.all([
    git.text(['rev-parse', '--git-common-dir', '--git-path', 'index']),
    git.text(['config', '--type=path', '--get-all', 'core.hooksPath']),
  ]);
  const [common = '', index = ''] = paths.split('\n').map((path) => resolve(git.root, path));
  // Our own override of core.hooksPath comes last.
  const hooks = resolve(git.root, configured.split('\n').at(-2) ?? join(common, 'hooks'));
  return { index, config: join(common, 'config'), exclude: join(common, 'info', 'exclude'), hooks };
}
