import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod/mini';
import type { AgentWorkspace } from '../../agents/workspace.ts';
import { copyEntry, exists } from '../../system/entries.ts';
import { isInside, readJson, realPath, writeJson } from '../../system/files.ts';
import type { Git } from '../../system/git/git.ts';
import { headSchema, readHead } from '../../system/git/head.ts';
import type { Location } from '../../system/git/locate.ts';
import { runProcess } from '../../system/process.ts';
import type { Incident } from '../../workspace/incident.ts';
import type { Exec } from '../../workspace/sandbox/index.ts';
import { SavedWork } from '../../workspace/saved-work.ts';
import type { StepResult } from '../../workspace/workspace.ts';
import { type FolderSnapshot, Tracker } from './tracker.ts';

/** The folder's state when a read-only call began. */
interface Baseline extends FolderSnapshot {
  ignored: string[];
}

const baselineSchema = z.object({
  tree: z.string(),
  head: headSchema,
  nested: z.record(z.string(), z.string()),
  ignored: z.array(z.string()),
});

/** A loop's working folder. It keeps everything that a writing agent does: edits, commits and unfinished work. */
export class LoopFolder implements AgentWorkspace {
  readonly tracker: Tracker;
  /** The last snapshot. One is taken after every call that may write. */
  latest: FolderSnapshot = { tree: '', head: { branch: null, commit: null }, nested: {} };
  private readonly baselineFile: string;
  private baseline?: Baseline;

  constructor(
    private readonly location: Location,
    readonly root: string,
    private readonly folders: { own: string; store: string },
    /** A host agent is still at work on a call that an earlier process made. */
    private keepHostWork: boolean,
    readonly exec: Exec = runProcess,
    readonly env: NodeJS.ProcessEnv = {},
  ) {
    this.tracker = new Tracker(location, root, folders.own);
    this.baselineFile = join(folders.own, 'reading.json');
  }

  get tree(): string {
    return this.latest.tree;
  }

  get git(): Git {
    return this.tracker.git;
  }

  /** Leaves files or folders out of everything: a change to them is no progress, and is never undone. */
  exclude(...paths: (string | undefined)[]): void {
    for (const path of paths.flatMap((typed) => (typed ? realPath(typed) : []))) {
      const name = relative(this.location.root, path);
      if (name && isInside(this.location.root, path)) this.tracker.excluded.add(name).add(`${name}/`);
    }
  }

  async snapshot(): Promise<FolderSnapshot> {
    this.latest = await this.tracker.snapshot();
    return this.latest;
  }

  async write<T>(work: () => Promise<T>): Promise<StepResult<T>> {
    this.keepHostWork = false;
    const value = await work();
    await this.snapshot();
    return { value, incidents: [] };
  }

  async read<T>(work: () => Promise<T>): Promise<StepResult<T>> {
    const earlier = this.keepHostWork ? readJson(this.baselineFile) : undefined;
    this.keepHostWork = false;
    this.baseline = baselineSchema.safeParse(earlier).data ?? (await this.recordBaseline());
    const value = await work();
    return { value, incidents: await this.undoReadOnlyWrites() };
  }

  /** Copies the user's uncommitted work to a ref, since the agents are free to overwrite it. */
  async saveUncommitted(): Promise<{ ref: string; paths: string[] } | undefined> {
    const { git, gitDir } = this.tracker;
    if (!gitDir) return undefined;
    const { commit } = await readHead(git);
    const headTree = await git.treeOf(commit);
    const { tree } = await this.tracker.captureAll(headTree);
    const paths = await git.changedPaths(headTree, tree);
    if (paths.length === 0) return undefined;
    return { ref: await new SavedWork(git, this.folders.store).saveTree('uncommitted', tree, commit), paths };
  }

  private async recordBaseline(): Promise<Baseline> {
    const baseline = { ...(await this.snapshot()), ignored: this.tracker.ignored };
    const { gitDir } = this.tracker;
    rmSync(this.indexCopy, { force: true });
    if (gitDir && exists(join(gitDir, 'index'))) copyEntry(join(gitDir, 'index'), this.indexCopy);
    writeJson(this.baselineFile, baseline, { durable: false });
    return baseline;
  }

  async undoReadOnlyWrites(): Promise<Incident[]> {
    const { baseline, tracker, git } = this;
    if (!baseline) return [];
    this.baseline = undefined;
    const saved = new SavedWork(git, this.folders.store);
    const found = await tracker.snapshot(baseline.ignored);
    const incidents: Incident[] = [];
    const paths = (await git.changes(baseline.tree, found.tree)).map(({ path }) => path);
    if (paths.length > 0) {
      const savedAt = tracker.gitDir
        ? await saved.saveTree('read-only', found.tree, found.head.commit)
        : saved.saveFiles('read-only', paths, 'copy');
      await tracker.restore(baseline.tree);
      incidents.push({ kind: 'read-only-write', paths, savedAt });
    }
    const { gitDir } = tracker;
    if (gitDir) incidents.push(...(await saved.restoreHead(gitDir, baseline.head)));
    if (gitDir && incidents.length > 0) {
      if (exists(this.indexCopy)) copyEntry(this.indexCopy, join(gitDir, 'index'));
      else rmSync(join(gitDir, 'index'), { force: true });
    }
    rmSync(this.baselineFile, { force: true });
    return incidents;
  }

  private get indexCopy(): string {
    return join(this.folders.own, 'index-before-reading');
  }
}
