import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { signatureOf, statOf } from '../system/entries.ts';
import { UsageError } from '../system/errors.ts';
import { writeJson } from '../system/files.ts';
import { type Head, readHead } from '../system/git/head.ts';
import { readGitStatus } from '../system/git/status.ts';
import { PathSet } from '../system/path-set.ts';
import { withoutTrailingSlash } from '../system/paths.ts';
import { listed } from '../system/text.ts';
import { isDependencyFolder, listDependencyFolders } from './dependencies.ts';
import { workspaceHomes } from './folders.ts';
import { writeGitFolder } from './git-folder.ts';
import { describeIncident, describeSetAside, type Incident, incidentIfAny } from './incident.ts';
import { checkoutFolderOf, markerFileOf, readMarker } from './recovery.ts';
import type { Paths } from './sandbox/rules.ts';
import { type Capture, OWN_FOLDERS } from './snapshots.ts';
import { haveSameManifests } from './untracked-files.ts';
import { Workspace, type WorkspaceOptions } from './workspace.ts';

const MARKER_ACTIVITY = { host: 'lent', agent: 'writing' };
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|php|sh)$/;

/** The user's checkout as the workspace. It must start clean, and nothing is deleted from it without a copy. */
export class CheckoutWorkspace extends Workspace {
  readonly isCheckout = true;
  /** Ignored paths that were here first, or that the project's commands made. */
  private kept = new PathSet();
  private installedFor?: string;
  private step = { startedAt: 0, index: '', head: this.head };

  constructor(
    private readonly store: string,
    options: WorkspaceOptions,
  ) {
    super(options.repository.root, checkoutFolderOf(store), options);
  }

  async open(): Promise<void> {
    const { git, gitDir } = this.options.repository;
    const marker = this.options.keepHostWork ? readMarker(this.store) : undefined;
    this.commit = marker ? marker.head.commit : (await readHead(git)).commit;
    this.commitTree = await git.treeOf(this.commit);
    this.tree = marker?.tree ?? this.commitTree;
    await this.snapshots.seed(join(gitDir, 'index'), this.tree);
    await this.snapshots.revealHiddenEdits();
    const status = await readGitStatus(git);
    const dependencies = listDependencyFolders(status).map((folder) => `${folder}/`);
    this.kept = new PathSet(marker?.outside ?? [...status.ignored, ...dependencies]);
    if (dependencies.length > 0) this.installedFor = this.commitTree;
    if (!marker) return this.requireClean(status.staged);
    this.writer = 'host';
    this.step = { ...this.step, startedAt: Date.now(), head: marker.head };
  }

  async provide(): Promise<string[]> {
    return [];
  }

  /** Changes to the checkout's ignored files are not tracked, so the key is valid for this process only. */
  async untrackedFilesKey(): Promise<string> {
    return `checkout-${process.pid}`;
  }

  async listMissing(): Promise<string[]> {
    return [];
  }

  listProvided(): string[] {
    return [...this.kept];
  }

  isInstalled(): Promise<boolean> {
    return haveSameManifests(this.git, this.installedFor, this.tree);
  }

  /** Uses a separate git folder, so that a commit that a hook has changed never reaches the user's branch. */
  prepareCommit(): string {
    const folder = join(this.folder, 'git');
    writeGitFolder(folder, this.options.repository, this.head, this.snapshots.indexFile);
    return folder;
  }

  /** Leaves the checkout clean, on its HEAD. */
  override async close(options?: { stopHost?: boolean }): Promise<string | undefined> {
    const ref = await super.close(options);
    if (this.isHostWriting) return undefined;
    await this.moveTo((await readHead(this.options.repository.git)).commit);
    rmSync(this.folder, { recursive: true, force: true });
    return ref;
  }

  /** An edit between two steps must be the user's, unless it comes from a commit that has just landed. */
  protected override async checkOut(tree: string): Promise<void> {
    this.writeMarker(this.head);
    const found = await this.capture();
    if (found.tree !== tree) await this.saveChanges('Edits made between two steps', found.tree, 'undone');
    await super.checkOut(tree);
  }

  protected get paths(): Paths {
    // An edit to the spec here would be taken for the user's.
    const readOnly = ['.git', ...OWN_FOLDERS, ...this.options.inputs(this.root)];
    return { read: readOnly.map((name) => join(this.root, name)), hide: workspaceHomes(this.root) };
  }

  protected async beforeStep(): Promise<void> {
    const { git, gitDir } = this.options.repository;
    this.step = { startedAt: Date.now(), index: signatureOf(join(gitDir, 'index')), head: await readHead(git) };
    this.writeMarker(this.step.head);
  }

  protected capture(): Promise<Capture> {
    const excluded = new PathSet([...this.options.inputs(this.root), ...OWN_FOLDERS]);
    return this.snapshots.capture({ excluded, ignored: this.kept });
  }

  protected discard(paths: string[]): string | undefined {
    return paths.length > 0 ? this.options.saved.saveFiles('ignored', paths, 'move') : undefined;
  }

  protected async cleanUpAfterAgent({ ignored }: Capture): Promise<Incident[]> {
    const isCache = this.snapshots.cacheMatcher();
    const made = ignored.filter((path) => !isCache(path) && !isDependencyFolder(withoutTrailingSlash(path)));
    const paths = [...made, ...this.findNewIgnoredCode()];
    const savedAt = this.discard(paths.map(withoutTrailingSlash));
    if (!(await haveSameManifests(this.git, this.commitTree, this.tree))) this.installedFor = undefined;
    return [...(await this.restoreHead()), ...incidentIfAny('ignored-files', paths, savedAt)];
  }

  protected async cleanUpAfterCommand(found: Capture): Promise<void> {
    this.keep(found);
    await this.saveChanges("Changes made while the project's commands ran", found.tree, 'set-aside');
    for (const incident of await this.restoreHead()) {
      this.options.notify(describeIncident("One of the project's commands", incident), 'undone');
    }
  }

  protected async keepInstalled(found: Capture, succeeded: boolean): Promise<void> {
    this.keep(found);
    this.installedFor = succeeded ? this.tree : undefined;
  }

  private keep({ ignored, dependencyFolders, nestedRepositories }: Capture): void {
    for (const path of [...ignored, ...dependencyFolders, ...nestedRepositories]) this.kept.add(path);
  }

  private async requireClean(staged: string[]): Promise<void> {
    const { changed, nestedRepositories, changedSubmodules } = await this.capture();
    const inputs = this.options.inputs(this.root);
    const paths = [
      ...staged.filter((path) => !inputs.covers(path)),
      ...changed,
      ...nestedRepositories,
      ...changedSubmodules,
    ];
    if (paths.length === 0) return;
    rmSync(this.folder, { recursive: true, force: true });
    throw new UsageError(
      `--no-worktree needs a clean checkout, and this one has uncommitted changes: ${listed([...new Set(paths)])}.`,
      'Commit or stash them, or use --worktree to build in a private workspace.',
    );
  }

  /** Data in an ignored folder may belong to a running service, so only code is looked for. */
  private findNewIgnoredCode(): string[] {
    const isCache = this.snapshots.cacheMatcher();
    const isScanned = (path: string) =>
      statOf(join(this.root, path))?.isDirectory() &&
      !isDependencyFolder(path) &&
      !isCache(path) &&
      !OWN_FOLDERS.covers(path);
    const list = (folder: string) => readdirSync(join(this.root, folder), { recursive: true, encoding: 'utf8' });
    const files = [...this.kept].filter(isScanned).flatMap((folder) => list(folder).map((name) => folder + name));
    const isNew = (path: string) => (statOf(join(this.root, path))?.birthtimeMs ?? 0) > this.step.startedAt;
    return files.filter((path) => SOURCE_FILE.test(path) && isNew(path));
  }

  private async restoreHead(): Promise<Incident[]> {
    const { repository, saved } = this.options;
    const incidents = await saved.restoreHead(repository.gitDir, this.step.head);
    if (incidents.length > 0 || signatureOf(join(repository.gitDir, 'index')) !== this.step.index) {
      await repository.git.text(['read-tree', '--reset', await repository.git.treeOf(this.step.head.commit)]);
    }
    this.writeMarker(this.step.head);
    return incidents;
  }

  private async saveChanges(what: string, found: string, about: 'undone' | 'set-aside'): Promise<void> {
    if (found === this.tree) return;
    const ref = await this.options.saved.saveTree('changes', found, this.commit);
    this.options.notify(describeSetAside(what, ref, await this.git.changedPaths(this.tree, found)), about);
  }

  private writeMarker(head: Head): void {
    const activity = this.writer ? MARKER_ACTIVITY[this.writer] : 'none';
    const marker = {
      root: this.root,
      head,
      tree: this.tree,
      activity,
      user: [...this.options.inputs(this.root)],
      outside: [...this.kept],
    };
    writeJson(markerFileOf(this.store), marker, { durable: false });
  }
}
