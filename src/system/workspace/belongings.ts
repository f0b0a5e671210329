import { dirname, join, relative } from 'node:path';
import { exists, statOf } from '../entries.ts';
import { isInside } from '../files.ts';
import type { Git } from '../git/git.ts';
import { isEnvFile, isToolCache } from '../paths.ts';
import type { Attic } from './attic.ts';
import { FileBackup } from './file-backup.ts';
import { GitSettings } from './git-settings.ts';
import type { Incident } from './incident.ts';

const MAX_IGNORED_FILE_BYTES = 10 * 1024 * 1024;
const MAX_IGNORED_FILES = 1000;

/** What is the user's and outside every tree: uncommitted and ignored files, the index, git's hooks and settings. */
export class Belongings {
  private readonly files: FileBackup;
  /** Logs and local databases change in honest work, so these come back only when deleted. */
  private readonly ignoredFiles: FileBackup;
  private readonly index: FileBackup;
  /** The absolute paths of the spec's files as they now are. They are held like the user's, also where git tracks them. */
  listSpec = (): string[] => [];

  private constructor(
    private readonly git: Git,
    private readonly attic: Attic,
    readonly indexFile: string,
    private readonly settings: GitSettings[],
    folder: string,
  ) {
    this.files = new FileBackup(join(folder, 'files'), git.root);
    this.ignoredFiles = new FileBackup(join(folder, 'ignored'), git.root);
    this.index = new FileBackup(join(folder, 'index'), git.root);
  }

  /** `shared` guards the settings that this worktree has in common with others. */
  static async open(git: Git, attic: Attic, folder: string, shared?: GitSettings): Promise<Belongings> {
    const isOwn = (path: string) => !shared || isInside(git.root, path);
    const own = await GitSettings.open(git, attic, join(folder, 'settings'), isOwn);
    return new Belongings(git, attic, own.files.index, shared ? [own, shared] : [own], folder);
  }

  hold(userPaths: Iterable<string>, ignoredPaths: Iterable<string>): void {
    const absolute = (paths: string[]) => paths.map((path) => join(this.git.root, path));
    const isFile = (path: string) => !path.endsWith('/') && !statOf(join(this.git.root, path))?.isDirectory();
    const ignored = [...ignoredPaths].filter((path) => !isToolCache(path) && isFile(path));
    const isSmall = (path: string) => (statOf(path)?.size ?? 0) <= MAX_IGNORED_FILE_BYTES;
    const own = absolute([...[...userPaths].filter(isFile), ...ignored.filter(isEnvFile)]);
    this.files.hold([...new Set([...own, ...this.listSpec()])]);
    this.ignoredFiles.hold(
      absolute(ignored.filter((path) => !isEnvFile(path)).slice(0, MAX_IGNORED_FILES)).filter(isSmall),
    );
    for (const settings of this.settings) settings.hold(this);
    this.index.hold([this.indexFile]);
  }

  release(): void {
    for (const settings of this.settings) settings.release(this);
  }

  async acceptSettings(): Promise<void> {
    await Promise.all(this.settings.map((settings) => settings.accept()));
  }

  putBackIndex(): void {
    for (const path of this.index.changed()) this.index.putBack(path);
  }

  putBackFiles(choose: (absolutePath: string) => boolean = () => true): Incident[] {
    const deleted = this.ignoredFiles.changed().filter((path) => !exists(path));
    const held = new Set(this.files.paths);
    const added = this.listSpec().filter((path) => !held.has(path) && exists(path));
    const changed = [...new Set([...this.files.changed(), ...added])].filter(choose);
    this.clearWayTo([...deleted, ...changed]);
    for (const path of deleted) this.ignoredFiles.putBack(path);
    const savedAt = this.attic.displace('replaced', this.files, changed);
    const harmed = [...new Set([...changed, ...deleted])];
    const spec = new Set(harmed.length > 0 ? [...added, ...this.listSpec()] : []);
    return (['user-files', 'spec'] as const).flatMap((kind) => {
      const paths = harmed.filter((path) => spec.has(path) === (kind === 'spec')).map((path) => this.name(path));
      return paths.length > 0 ? { kind, paths, savedAt } : [];
    });
  }

  async putBackSettings(choose: (absolutePath: string) => boolean = () => true): Promise<Incident[]> {
    return (await Promise.all(this.settings.map((settings) => settings.putBack(choose)))).flat();
  }

  /** The held files that differ from their backup and are still there, by their names in the repository. */
  edited(choose: (absolutePath: string) => boolean): string[] {
    return this.files
      .changed()
      .filter((path) => exists(path) && choose(path))
      .map((path) => this.name(path));
  }

  /** For files whose change cannot be pinned on anyone: they stay, and the earlier versions are kept. */
  keepEarlierVersions(choose: (absolutePath: string) => boolean): { paths: string[]; savedAt: string } | undefined {
    const copies = this.edited(choose).map((name) => ({ source: this.files.copyOf(join(this.git.root, name)), name }));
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

  private name(absolutePath: string): string {
    return relative(this.git.root, absolutePath);
  }
}
