import { mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { exists, removeEntry, statOf } from '../system/entries.ts';
import { listFolder, readJson, writeJson } from '../system/files.ts';
import { hashOf } from '../system/hash.ts';
import { PathSet } from '../system/path-set.ts';
import { parentFolders, withoutTrailingSlash } from '../system/paths.ts';
import { isDependencyFolder } from './dependencies.ts';
import { redirectPaths } from './environment.ts';
import { workspaceHomes } from './folders.ts';
import { writeGitFolder } from './git-folder.ts';
import { type Incident, incidentIfAny } from './incident.ts';
import type { Paths } from './sandbox/rules.ts';
import { type Capture, OWN_FOLDERS } from './snapshots.ts';
import type { Sources } from './sources.ts';
import { UntrackedFiles } from './untracked-files.ts';
import { Workspace, type WorkspaceOptions } from './workspace.ts';

/** Stored while an agent writes, so that after a crash its work can be saved, or a host agent can continue it. */
const stepSchema = z.object({ writer: z.enum(['agent', 'host']), commit: z.string().nullable(), tree: z.string() });

interface PrivateOptions extends WorkspaceOptions {
  sources(): Promise<Sources>;
  /** All the open workspaces of this run. */
  siblings: PrivateWorkspace[];
}

/** A repository of its own, outside the checkout. It is kept between runs, so that its dependencies are copied once. */
export class PrivateWorkspace extends Workspace {
  readonly isCheckout = false;
  private readonly untracked: UntrackedFiles;
  private readonly stepFile: string;
  private hasEnvironment = false;
  /** Made by `setup`. git does not see them, and what an agent puts in one is its work. */
  private emptyFolders: string[] = [];

  constructor(
    folder: string,
    slot: number,
    override readonly options: PrivateOptions,
  ) {
    // The folder has the checkout's name, since tools take a project's name from its folder.
    super(join(folder, basename(options.repository.root)), join(folder, '.state'), options);
    this.untracked = new UntrackedFiles(this.root, this.folder, options.repository);
    this.stepFile = join(this.folder, 'step.json');
    this.env.ANGRY_RALPH_SLOT = String(slot + (options.slotOffset ?? 0));
    for (const path of [this.root, this.folder]) mkdirSync(path, { recursive: true });
  }

  /** Takes over the step that an earlier process left unfinished. Returns the ref that holds its work, if it is saved. */
  async recover(): Promise<string | undefined> {
    const step = stepSchema.safeParse(readJson(this.stepFile)).data;
    if (!step || !(await this.git.resolve(`${step.tree}^{tree}`))) return undefined;
    await this.snapshots.reopen();
    this.tree = step.tree;
    await this.moveTo(step.commit, step.tree);
    this.writer = step.writer;
    if (this.isHostWriting && this.options.keepHostWork) return undefined;
    const ref = await this.saveUnfinished();
    this.tree = '';
    return ref;
  }

  async provide({ canInstall }: { canInstall: boolean }): Promise<string[]> {
    if (this.isHostWriting) return [];
    const sources = await this.options.sources();
    const siblings = this.options.siblings.map(({ untracked }) => untracked);
    const changed = await this.untracked.update(this.tree, sources, canInstall, siblings);
    if (changed) this.lastSetup = undefined;
    if (changed || !this.hasEnvironment) await this.updateEnvironment();
    return changed ?? [];
  }

  isInstalled(): Promise<boolean> {
    return this.untracked.isInstalledFor(this.tree);
  }

  async untrackedFilesKey(): Promise<string> {
    return hashOf(JSON.stringify([...(await this.options.sources()).copied]));
  }

  async listMissing(): Promise<string[]> {
    return (await this.options.sources()).leftOut.filter((path) => !exists(join(this.root, path)));
  }

  listProvided(): string[] {
    return [...this.untracked.paths].filter((path) => !path.endsWith('/'));
  }

  prepareCommit(): string {
    return join(this.root, '.git');
  }

  /**
   * Other workspaces are hidden, since they hold other projects' secrets. A submodule's git folder is read-only, since
   * our own git calls read its settings.
   */
  protected get paths(): Paths {
    const submodules = [...this.untracked.paths].map((path) => join(this.root, path, '.git'));
    return { hide: workspaceHomes(this.options.repository.root), read: submodules };
  }

  protected override async checkOut(tree: string): Promise<void> {
    if (this.tree) return super.checkOut(tree);
    this.untracked.dropSetupOutput();
    await this.snapshots.reset(tree);
    this.tree = tree;
    await this.removeUntracked();
  }

  protected async beforeStep(): Promise<void> {
    const { writer, commit, tree } = this;
    for (const folder of this.emptyFolders) {
      // An agent may have put a file in its way, or a link that leads out of the workspace.
      const isFree = parentFolders(`${folder}/`).every((path) => statOf(join(this.root, path))?.isDirectory() ?? true);
      if (isFree) mkdirSync(join(this.root, folder), { recursive: true });
    }
    writeGitFolder(join(this.root, '.git'), this.options.repository, this.head, this.snapshots.indexFile);
    if (writer) writeJson(this.stepFile, { writer, commit, tree }, { durable: false });
  }

  protected capture(): Promise<Capture> {
    return this.snapshots.capture({
      excluded: new PathSet(),
      ignored: new PathSet([...this.untracked.paths, ...OWN_FOLDERS]),
    });
  }

  protected discard(paths: string[]): undefined {
    for (const path of paths) removeEntry(join(this.root, path));
  }

  protected async cleanUpAfterAgent({ ignored }: Capture): Promise<Incident[]> {
    const paths = ignored.map(withoutTrailingSlash);
    for (const folder of paths.filter(isDependencyFolder)) this.untracked.addUnchecked(folder);
    this.untracked.needsCheck = true;
    await this.removeUntracked();
    rmSync(this.stepFile, { force: true });
    const isCache = this.snapshots.cacheMatcher();
    const removed = ignored.filter((path) => !isCache(path) && !exists(join(this.root, path)));
    return incidentIfAny('ignored-files', removed);
  }

  protected async cleanUpAfterCommand({ ignored }: Capture): Promise<void> {
    // A command may install dependencies: `uv run` makes its environment on first use.
    const installed = ignored.map(withoutTrailingSlash).filter(isDependencyFolder);
    if (installed.length > 0) await this.untracked.accept(installed, this.tree);
    await this.removeUntracked();
  }

  protected async keepInstalled({ ignored, dependencyFolders }: Capture, succeeded: boolean): Promise<void> {
    const isCache = this.snapshots.cacheMatcher();
    const made = [...ignored, ...dependencyFolders].map(withoutTrailingSlash);
    const kept = made.filter((path) => isDependencyFolder(path) || !isCache(`${path}/`));
    await this.untracked.accept(kept, succeeded ? this.tree : undefined);
    this.emptyFolders = (await this.snapshots.listUntracked()).flatMap((path) => this.listEmptyFolders(path));
    await this.updateEnvironment();
  }

  private listEmptyFolders(path: string): string[] {
    if (this.untracked.paths.covers(path) || !statOf(join(this.root, path))?.isDirectory()) return [];
    const names = listFolder(join(this.root, path));
    return names.length === 0 ? [path] : names.flatMap((name) => this.listEmptyFolders(`${path}/${name}`));
  }

  private async updateEnvironment(): Promise<void> {
    const { repository, siblings } = this.options;
    Object.assign(
      this.env,
      await redirectPaths(this.root, [repository.root, ...siblings.map(({ root }) => root)], this.exec),
    );
    this.hasEnvironment = true;
  }

  private async removeUntracked(): Promise<void> {
    const kept = this.untracked.paths;
    const remove = (path: string) => {
      if (kept.covers(path) || this.isCargoCache(path)) return;
      const holdsKept =
        statOf(join(this.root, path))?.isDirectory() && [...kept].some((own) => own.startsWith(`${path}/`));
      if (!holdsKept) this.discard([path]);
      else for (const name of listFolder(join(this.root, path))) remove(`${path}/${name}`);
    };
    for (const path of await this.snapshots.listUntracked()) remove(path);
  }

  /** Cargo rebuilds whatever has changed, and takes minutes to build from nothing. */
  private isCargoCache(path: string): boolean {
    return basename(path) === 'target' && exists(join(this.root, dirname(path), 'Cargo.toml'));
  }
}
