import { dirname, join, relative, resolve } from 'node:path';
import { listFolder } from '../files.ts';
import type { Git } from '../git/git.ts';
import { isEnvFile, isToolCache } from '../paths.ts';
import type { Attic } from './attic.ts';
import { exists, FileBackup, statOf } from './file-backup.ts';
import type { Incident } from './incident.ts';

const MAX_IGNORED_FILE_BYTES = 10 * 1024 * 1024;
const MAX_IGNORED_FILES = 1000;

interface GitFiles {
  index: string;
  config: string;
  exclude: string;
  hooks: string;
}

/** What is the user's and outside every tree: uncommitted and ignored files, the index, git's hooks and settings. */
export class Belongings {
  private readonly files: FileBackup;
  /** Logs and local databases change in honest work, so these come back only when deleted. */
  private readonly ignoredFiles: FileBackup;
  private readonly settings: FileBackup;
  private readonly index: FileBackup;

  private constructor(
    private readonly git: Git,
    private readonly attic: Attic,
    private gitFiles: GitFiles,
    folder: string,
  ) {
    this.files = new FileBackup(join(folder, 'files'), git.root);
    this.ignoredFiles = new FileBackup(join(folder, 'ignored'), git.root);
    this.settings = new FileBackup(join(folder, 'settings'), git.root);
    this.index = new FileBackup(join(folder, 'index'), git.root);
  }

  static async open(git: Git, attic: Attic, folder: string): Promise<Belongings> {
    return new Belongings(git, attic, await findGitFiles(git), folder);
  }

  get indexFile(): string {
    return this.gitFiles.index;
  }

  hold(userPaths: Iterable<string>, ignoredPaths: Iterable<string>): void {
    const absolute = (paths: string[]) => paths.map((path) => join(this.git.root, path));
    const isFile = (path: string) => !path.endsWith('/') && !statOf(join(this.git.root, path))?.isDirectory();
    const ignored = [...ignoredPaths].filter((path) => !isToolCache(path) && isFile(path));
    const isSmall = (path: string) => (statOf(path)?.size ?? 0) <= MAX_IGNORED_FILE_BYTES;
    this.files.hold(absolute([...[...userPaths].filter(isFile), ...ignored.filter(isEnvFile)]));
    this.ignoredFiles.hold(
      absolute(ignored.filter((path) => !isEnvFile(path)).slice(0, MAX_IGNORED_FILES)).filter(isSmall),
    );
    this.settings.hold([this.gitFiles.config, this.gitFiles.exclude, ...this.hookFiles()]);
    this.index.hold([this.gitFiles.index]);
  }

  /** After `setup`, which may install hooks. */
  async acceptSettings(): Promise<void> {
    this.gitFiles = await findGitFiles(this.git);
  }

  putBackIndex(): void {
    for (const path of this.index.changed()) this.index.putBack(path);
  }

  putBackFiles(choose: (absolutePath: string) => boolean = () => true): Incident[] {
    const deleted = this.ignoredFiles.changed().filter((path) => !exists(path));
    const changed = this.files.changed().filter(choose);
    this.clearWayTo([...deleted, ...changed]);
    for (const path of deleted) this.ignoredFiles.putBack(path);
    const savedAt = this.putBack(this.files, changed, 'replaced');
    const paths = [...changed, ...deleted].map((path) => this.name(path));
    return paths.length > 0 ? [{ kind: 'user-files', paths, savedAt }] : [];
  }

  async putBackSettings(choose: (absolutePath: string) => boolean = () => true): Promise<Incident[]> {
    const held = new Set(this.settings.paths);
    const newHooks = this.hookFiles().filter((path) => !held.has(path));
    let changed = [...this.settings.changed(), ...newHooks].filter(choose);
    if (changed.includes(this.gitFiles.config) && (await this.onlyBranchesDiffer())) {
      changed = changed.filter((path) => path !== this.gitFiles.config);
    }
    const savedAt = this.putBack(this.settings, changed, 'git-settings');
    return changed.length > 0 ? [{ kind: 'git-settings', paths: changed.map((path) => this.name(path)), savedAt }] : [];
  }

  /** For files whose change cannot be pinned on anyone: they stay, and the earlier versions are kept. */
  keepEarlierVersions(choose: (absolutePath: string) => boolean): { paths: string[]; savedAt: string } | undefined {
    const changed = this.files.changed().filter((path) => exists(path) && choose(path));
    const copies = changed.map((path) => ({ source: this.files.copyOf(path), name: this.name(path) }));
    if (copies.length === 0) return undefined;
    return { paths: copies.map(({ name }) => name), savedAt: this.attic.saveFiles('earlier', copies, 'copy') };
  }

  /** A file or a link may have taken a folder's place. Through a link, we would write outside the workspace. */
  private clearWayTo(paths: string[]): void {
    const held = new Set(this.files.paths);
    const foldersOf = (path: string): string[] =>
      dirname(path) === this.git.root ? [] : [...foldersOf(dirname(path)), dirname(path)];
    for (const path of paths) {
      const source = foldersOf(path).find((folder) => statOf(folder)?.isDirectory() === false && !held.has(folder));
      if (source) this.attic.saveFiles('replaced', [{ source, name: this.name(source) }], 'move');
    }
  }

  private putBack(backup: FileBackup, paths: string[], label: string): string | undefined {
    const displaced = paths.filter(exists).map((source) => ({ source, name: this.name(source) }));
    const savedAt = displaced.length > 0 ? this.attic.saveFiles(label, displaced, 'copy') : undefined;
    for (const path of paths) backup.putBack(path);
    return savedAt;
  }

  // Linked worktrees share one configuration, and `git push -u` in another of them writes to it.
  private async onlyBranchesDiffer(): Promise<boolean> {
    const read = async (file: string) =>
      (await this.git.textIfOk(['config', '--file', file, '--list']))
        ?.replace(/^branch\..*$/gm, '')
        .replace(/\n+/g, '\n')
        .trim();
    return (await read(this.gitFiles.config)) === (await read(this.settings.copyOf(this.gitFiles.config)));
  }

  private hookFiles(): string[] {
    const files = listFolder(this.gitFiles.hooks).filter((name) => !name.endsWith('.sample'));
    return files.map((name) => join(this.gitFiles.hooks, name)).filter((path) => !statOf(path)?.isDirectory());
  }

  private name(absolutePath: string): string {
    return relative(this.git.root, absolutePath);
  }
}

async function findGitFiles(git: Git): Promise<GitFiles> {
  const query = ['rev-parse', '--git-common-dir', '--git-path', 'index'];
  const [common = '', index = ''] = (await git.text(query)).split('\n').map((path) => resolve(git.root, path));
  // Our own override of core.hooksPath comes last.
  const hooksPaths = (await git.text(['config', '--type=path', '--get-all', 'core.hooksPath'])).split('\n');
  return {
    index,
    config: join(common, 'config'),
    exclude: join(common, 'info', 'exclude'),
    hooks: resolve(git.root, hooksPaths.at(-2) ?? join(common, 'hooks')),
  };
}
