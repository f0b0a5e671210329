import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { exists, removeEntry } from '../system/entries.ts';
import { isInside, readJson, realPath, writeJson } from '../system/files.ts';
import type { Git } from '../system/git/git.ts';
import { PathSet } from '../system/path-set.ts';
import { namesDependencies } from '../system/paths.ts';
import { isDependencyFolder } from './dependencies.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Repository } from './repository.ts';
import { cloneSubmodule, copySource, findSubmodules, type Sources } from './sources.ts';

const stateSchema = z.object({
  /** Each path's fingerprint here, and that of the original where it is a copy. */
  paths: z.record(z.string(), z.object({ copy: z.string(), source: z.string().optional() })),
  /** The trees for whose manifests the dependencies were installed: here, and in the checkout. */
  installedFor: z.string().optional(),
  checkoutInstalledFor: z.string().optional(),
});

/**
 * The files that a private workspace needs besides its git tree: dependencies, copies of ignored files, submodules and
 * the output of `setup`. An agent's changes to them are undone before the tests run, since no commit would hold them.
 */
export class UntrackedFiles {
  /** True if an agent or an earlier run may have changed the files since they were last compared. */
  needsCheck = true;
  private readonly file: string;
  private readonly state: z.output<typeof stateSchema>;

  constructor(
    private readonly root: string,
    folder: string,
    private readonly repository: Repository,
  ) {
    this.file = join(folder, 'provisions.json');
    this.state = stateSchema.safeParse(readJson(this.file)).data ?? { paths: {} };
  }

  get paths(): PathSet {
    return new PathSet(Object.keys(this.state.paths).flatMap((path) => [path, `${path}/`]));
  }

  async isInstalledFor(tree: string): Promise<boolean> {
    return haveSameManifests(this.repository.git, this.state.installedFor, tree);
  }

  /** Registers a dependency folder that an agent made. It is kept only if no command can install it. */
  addUnchecked(folder: string): void {
    this.state.paths[folder] ??= { copy: '' };
  }

  /** Adds these paths, and records the current content of all paths as correct. */
  async accept(added: readonly string[], installedFor: string | undefined): Promise<void> {
    const { state } = this;
    for (const path of new Set([...Object.keys(state.paths), ...added])) {
      state.paths[path] = { ...state.paths[path], copy: await fingerprintOf(join(this.root, path)) };
    }
    state.installedFor = installedFor;
    this.save();
  }

  /** `setup` runs again in each run, so its output from an earlier run is dropped. */
  dropSetupOutput(): void {
    for (const [path, { source }] of Object.entries(this.state.paths)) {
      if (source === undefined && !isDependencyFolder(path)) delete this.state.paths[path];
    }
  }

  /** Replaces what is outdated or was changed. Returns the changed paths, or undefined if nothing was replaced. */
  async update(tree: string, sources: Sources, canInstall: boolean, siblings: UntrackedFiles[]) {
    const { state, repository } = this;
    const submodules = await findSubmodules(repository.git, tree, repository.root);
    const wanted = new Map([...sources.copied, ...submodules]);
    const isOutdated = (path: string) => state.paths[path]?.source !== wanted.get(path);
    const hasNewDependencies = [...wanted.keys()].some((path) => isDependencyFolder(path) && isOutdated(path));
    if (hasNewDependencies || !state.checkoutInstalledFor) {
      state.checkoutInstalledFor = await repository.git.treeOf((await repository.git.resolve('HEAD')) ?? null);
    }
    const lacksDependencies = !canInstall && !(await this.isInstalledFor(tree));
    // If no command can install a changed manifest, we have to keep what an agent installed.
    const keepsInstalled = !canInstall && !(await haveSameManifests(repository.git, state.checkoutInstalledFor, tree));

    const changed: string[] = [];
    let hasReplaced = false;
    let agentHasInstalled = false;
    for (const path of new Set([...wanted.keys(), ...Object.keys(state.paths)])) {
      const known = state.paths[path];
      const isDependency = isDependencyFolder(path);
      const isChanged = known && this.needsCheck && known.copy !== (await fingerprintOf(join(this.root, path)));
      if (isDependency && known && keepsInstalled) {
        agentHasInstalled ||= Boolean(isChanged);
        continue;
      }
      if (known && !isChanged && !isOutdated(path) && !(isDependency && lacksDependencies)) continue;
      if (isChanged) changed.push(path);
      hasReplaced = (await this.replace(path, wanted.get(path), submodules.has(path))) || hasReplaced;
    }
    this.needsCheck = false;
    if (agentHasInstalled) await this.accept([], tree);
    else if (keepsInstalled && lacksDependencies) await this.copyFromSibling(tree, siblings);
    this.save();
    return hasReplaced ? changed : undefined;
  }

  /** Returns false if there was nothing to remove or to copy. */
  private async replace(path: string, source: string | undefined, isSubmodule: boolean): Promise<boolean> {
    const { state, root, repository } = this;
    const from = join(repository.root, path);
    const to = join(root, path);
    const isDependency = isDependencyFolder(path);
    // A package that this tree does not have needs no dependencies.
    const isWanted = source !== undefined && exists(from) && (!isDependency || exists(dirname(to)));
    // If an agent replaced a parent folder with a link, we would write outside the workspace.
    if ((!isWanted && !state.paths[path]) || !isInside(root, realPath(dirname(to)))) return false;
    removeEntry(to);
    delete state.paths[path];
    if (isDependency) state.installedFor = isWanted ? state.checkoutInstalledFor : undefined;
    if (!isWanted) return true;
    if (isSubmodule) {
      mkdirSync(dirname(to), { recursive: true });
      await cloneSubmodule(from, to, source);
    } else await copySource(path, repository.root, root);
    state.paths[path] = { source, copy: await fingerprintOf(to) };
    return true;
  }

  /** Another job's agent may have installed these manifests. */
  private async copyFromSibling(tree: string, siblings: UntrackedFiles[]): Promise<void> {
    for (const sibling of siblings) {
      if (sibling === this || !(await sibling.isInstalledFor(tree))) continue;
      const folders = Object.keys(sibling.state.paths).filter(isDependencyFolder);
      for (const folder of folders) {
        removeEntry(join(this.root, folder));
        await copySource(folder, sibling.root, this.root);
      }
      return this.accept(folders, tree);
    }
  }

  private save(): void {
    writeJson(this.file, this.state, { durable: false });
  }
}

export async function haveSameManifests(git: Git, earlier: string | undefined, tree: string): Promise<boolean> {
  // `git gc` may have removed the earlier tree.
  const paths = earlier === undefined ? undefined : await git.changedPaths(earlier, tree).catch(() => undefined);
  return paths?.every((path) => !namesDependencies(path)) ?? false;
}
