import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { exists, statOf } from '../entries.ts';
import { UsageError } from '../errors.ts';
import { isInside, listFolder, readIfPresent, readJson, writeJson } from '../files.ts';
import { Git } from '../git/git.ts';
import { locate } from '../git/locate.ts';
import { scratchCommit } from '../git/trees.ts';
import { Limiter } from '../limiter.ts';
import { Attic } from '../workspace/attic.ts';
import { GitSettings } from '../workspace/git-settings.ts';
import { readHead } from '../workspace/head.ts';
import { type OpenOptions, openWorkspace } from '../workspace/open.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { provision } from './provisions.ts';
import { Trunk } from './trunk.ts';
import { type Siblings, Worktree } from './worktree.ts';

interface PoolOptions extends Pick<OpenOptions, 'pinOwner' | 'notify'> {
  /** The checkout. */
  root: string;
  /** Our folder under its git folder. */
  store: string;
  /** A host agent that has one of the worktrees goes on with it. */
  keepLoans?: boolean;
}

/** A run's worktrees, by slot. They are made when first needed, in a temp folder that the store remembers. */
export class WorktreePool {
  private readonly opened = new Map<number, Promise<Worktree>>();
  private readonly adding = new Limiter();

  private constructor(
    private readonly options: PoolOptions,
    private readonly folder: string,
    private readonly git: Git,
    private readonly settings: GitSettings,
    private readonly siblings: Siblings,
  ) {}

  /** First sets aside, and removes, what a killed run left. */
  static async open(options: PoolOptions): Promise<WorktreePool> {
    const { root, store } = options;
    const git = new Git(root);
    const folder = findFolder(store) ?? realpathSync(mkdtempSync(join(tmpdir(), 'angry-ralph-worktrees-')));
    await forgetWorktrees(git, (path) => !exists(path) && /\/angry-ralph-worktrees-\w+\//.test(path));
    writeJson(pointerIn(store), folder);
    const attic = new Attic(git, join(store, 'attic'));
    const isShared = (path: string) => !isInside(root, path) || isInside(join(root, '.git'), path);
    const settings = await GitSettings.open(git, attic, join(store, 'worktrees', 'settings'), isShared);
    const trunk = new Trunk(git, (await readHead(git)).branch);
    const pool = new WorktreePool(options, folder, git, settings, { trunk, roots: [root] });
    for (const slot of listFolder(folder).map(Number)) await pool.salvage(slot);
    return pool;
  }

  /** For a run that will not use worktrees itself. */
  static async clearUp(options: PoolOptions): Promise<void> {
    if (exists(pointerIn(options.store))) await (await WorktreePool.open(options)).close({ recall: true });
  }

  get trunk(): Trunk {
    return this.siblings.trunk;
  }

  at(slot: number): Promise<Worktree> {
    if (!this.opened.has(slot)) this.opened.set(slot, this.create(slot));
    return this.opened.get(slot) as Promise<Worktree>;
  }

  /** Gives the refs that hold unfinished work. A worktree that a host agent has stays, unless `recall` is set. */
  async close({ recall }: { recall: boolean }): Promise<string[]> {
    const saved: string[] = [];
    for (const [slot, opening] of this.opened) {
      const workspace = (await opening.catch(() => undefined))?.workspace;
      saved.push(...[(await workspace?.close({ recall }))?.savedAt ?? []].flat());
      if (!workspace?.isLent) await this.remove(slot);
    }
    if (listFolder(this.folder).length === 0) {
      for (const path of [
        this.folder,
        join(this.options.store, 'worktrees', 'settings'),
        pointerIn(this.options.store),
      ])
        rmSync(path, { recursive: true, force: true });
    }
    return saved;
  }

  private async create(slot: number): Promise<Worktree> {
    const root = this.rootOf(slot);
    const tip = await this.trunk.tip();
    const start = tip ?? (await scratchCommit(this.git, await this.git.treeOf(null), 'Nothing yet'));
    // git reads every worktree's files when it adds one, and trips over one that is half made.
    await this.adding.run(() =>
      this.git.text(['worktree', 'add', '--quiet', '--detach', '--no-checkout', root, start]),
    );
    await new Git(root).text(['reset', '--quiet', '--hard', '--no-recurse-submodules']);
    await provision(this.siblings.lastInstaller?.workspace.root ?? this.options.root, root);
    const workspace = await this.openAt(slot);
    await workspace.moveHead(tip);
    return this.adopt(workspace, slot);
  }

  private async salvage(slot: number): Promise<void> {
    const wasOpen = exists(join(this.storeOf(slot), 'checkout', 'state.json')) && locate(this.rootOf(slot)).gitDir;
    const workspace = wasOpen ? await this.openAt(slot, this.options.keepLoans) : undefined;
    if (workspace?.isLent) return void this.opened.set(slot, this.adopt(workspace, slot));
    await workspace?.close();
    await this.remove(slot);
  }

  private openAt(slot: number, keepLoan = false): Promise<Workspace> {
    const { root, gitDir } = locate(this.rootOf(slot));
    if (!gitDir) throw new UsageError(`The worktree ${root} is damaged.`, 'Run `angry-ralph cancel`, then resume.');
    const { pinOwner, notify } = this.options;
    return openWorkspace({
      root,
      gitDir,
      store: this.storeOf(slot),
      pinOwner,
      keepLoan,
      notify,
      sharedSettings: this.settings,
    });
  }

  private async adopt(workspace: Workspace, slot: number): Promise<Worktree> {
    const tempFolder = join(this.folder, String(slot), '.tmp');
    mkdirSync(tempFolder, { recursive: true });
    this.siblings.roots.push(workspace.root);
    const worktree = new Worktree(workspace, slot, tempFolder, this.siblings);
    await worktree.prepareEnvironment();
    return worktree;
  }

  private async remove(slot: number): Promise<void> {
    const place = join(this.folder, String(slot));
    rmSync(join(this.storeOf(slot), 'checkout'), { recursive: true, force: true });
    await forgetWorktrees(this.git, (path) => isInside(place, path));
    rmSync(place, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Named as the checkout is, since tools take a project's name from its folder. */
  private rootOf(slot: number): string {
    return join(this.folder, String(slot), basename(this.options.root));
  }

  private storeOf(slot: number): string {
    return join(this.options.store, 'worktrees', String(slot));
  }
}

function pointerIn(store: string): string {
  return join(store, 'worktrees', 'folder.json');
}

// After a reboot the temp folder is empty, and anybody could have made a folder of the same name.
function findFolder(store: string): string | undefined {
  const folder = readJson(pointerIn(store));
  if (typeof folder !== 'string' || !/\/angry-ralph-worktrees-\w+$/.test(folder)) return undefined;
  return statOf(folder)?.uid === process.getuid?.() ? folder : undefined;
}

/** `git worktree prune` would also take the user's own worktrees on a disk that is not mounted. */
async function forgetWorktrees(git: Git, choose: (path: string) => boolean): Promise<void> {
  const registry = resolve(git.root, await git.text(['rev-parse', '--git-common-dir']), 'worktrees');
  for (const entry of listFolder(registry).map((name) => join(registry, name))) {
    const path = readIfPresent(join(entry, 'gitdir'))?.trim();
    if (path && choose(resolve(entry, path))) rmSync(entry, { recursive: true, force: true });
  }
}
