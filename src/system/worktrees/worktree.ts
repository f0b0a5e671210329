import { delimiter, join, relative } from 'node:path';
import { findImportPaths } from '../dependencies/python.ts';
import { exists } from '../entries.ts';
import { isInside } from '../files.ts';
import { dependencyFolderOf, namesDependencies } from '../paths.ts';
import { update } from '../update.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { bringDependencies } from './provisions.ts';
import type { Trunk } from './trunk.ts';

const PATH_VARIABLES = ['PATH', 'PYTHONPATH', 'NODE_PATH', 'VIRTUAL_ENV'];

/** What the worktrees of one run have in common. */
export interface Siblings {
  trunk: Trunk;
  /** The checkout's root, and each worktree's. */
  roots: string[];
  /** The one that last landed a change of dependencies. */
  lastInstaller?: Worktree;
}

/** A place outside the checkout in which one section after another is built. Its HEAD is detached. */
export class Worktree {
  constructor(
    readonly workspace: Workspace,
    readonly slot: number,
    private readonly tempFolder: string,
    private readonly siblings: Siblings,
  ) {}

  get trunk(): Trunk {
    return this.siblings.trunk;
  }

  /** Sets what agents and tests find in their environment. To be done again after an install. */
  async prepareEnvironment(): Promise<void> {
    const { env, root } = this.workspace;
    update(env, { TMPDIR: this.tempFolder, ANGRY_RALPH_SLOT: String(this.slot) });
    for (const name of PATH_VARIABLES) {
      const paths = process.env[name]?.split(delimiter);
      if (paths) env[name] = paths.map((path) => this.counterpartOf(path) ?? path).join(delimiter);
    }
    const imported = await findImportPaths(root, { ...process.env, ...env });
    const own = imported.flatMap((path) => (dependencyFolderOf(`${path}/`) ? [] : (this.counterpartOf(path) ?? [])));
    if (own.length > 0)
      env.PYTHONPATH = [...new Set([...own, ...(env.PYTHONPATH?.split(delimiter) ?? [])])].join(delimiter);
  }

  /** Puts HEAD on `commit`, and leaves the files as they are. `hasSetup`: a command will install what changed. */
  async standOn(commit: string | null, { hasSetup }: { hasSetup: boolean }): Promise<void> {
    const paths = await this.workspace.moveHead(commit);
    const { lastInstaller } = this.siblings;
    if (hasSetup || !lastInstaller || lastInstaller === this || !paths.some(namesDependencies)) return;
    await this.workspace.install(() => bringDependencies(lastInstaller.workspace.root, this.workspace.root));
  }

  /** Makes HEAD, which was committed on `parent`, the trunk's tip. False where the user has committed meanwhile. */
  async publish(parent: { commit: string | null; tree: string }): Promise<boolean> {
    const { git, head, headTree } = this.workspace;
    const paths = (await git.changes(parent.tree, headTree)).map(({ path }) => path);
    const hasLanded = await this.trunk.advance(parent.commit, head.commit as string, paths);
    if (hasLanded && paths.some(namesDependencies)) this.siblings.lastInstaller = this;
    return hasLanded;
  }

  /** The same place in this worktree, for a path in the checkout or in another worktree. */
  private counterpartOf(path: string): string | undefined {
    const home = this.siblings.roots.find((root) => path.startsWith('/') && isInside(root, path));
    const own = home && join(this.workspace.root, relative(home, path));
    return own && exists(own) ? own : undefined;
  }
}
