import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Workplace } from '../../agents/workplace.ts';
import { isInside, readJson, realPath, writeJson } from '../../system/files.ts';
import type { Git } from '../../system/git/git.ts';
import type { Location } from '../../system/git/locate.ts';
import { hasShape, isListOf, isRecordOf, isText } from '../../system/shape.ts';
import { Attic } from '../../system/workspace/attic.ts';
import { FileBackup } from '../../system/workspace/file-backup.ts';
import { isHead, putBackHead } from '../../system/workspace/head.ts';
import type { Incident } from '../../system/workspace/incident.ts';
import type { Watched } from '../../system/workspace/workspace.ts';
import { type Mark, Tracker } from './tracker.ts';

/** How things stood when a read-only call began. */
interface Reading extends Mark {
  ignored: string[];
}

const isReading = hasShape<Reading>({
  tree: isText,
  head: isHead,
  nested: isRecordOf(isText),
  ignored: isListOf(isText),
});

/** A working folder in which all that a writing agent does stays: its edits, its commits, its unfinished work. */
export class OpenFolder implements Workplace {
  readonly tracker: Tracker;
  /** As of the last mark, which every call that may write ends with. */
  latest: Mark = { tree: '', head: { branch: null, commit: null }, nested: {} };
  private readonly readingFile: string;
  private reading?: Reading;

  constructor(
    private readonly location: Location,
    readonly root: string,
    private readonly folders: { own: string; attic: string },
    /** A host agent is still at work on a call that an earlier process made. */
    private keepLoan: boolean,
  ) {
    this.tracker = new Tracker(location, root, folders.own);
    this.readingFile = join(folders.own, 'reading.json');
  }

  get tree(): string {
    return this.latest.tree;
  }

  get git(): Git {
    return this.tracker.git;
  }

  /** Leaves files or folders out of everything: a change to them is no progress, and is never undone. */
  spare(...paths: (string | undefined)[]): void {
    for (const path of paths.flatMap((typed) => (typed ? realPath(typed) : []))) {
      const name = relative(this.location.root, path);
      if (name && isInside(this.location.root, path)) this.tracker.spared.add(name).add(`${name}/`);
    }
  }

  async mark(): Promise<Mark> {
    this.latest = await this.tracker.mark();
    return this.latest;
  }

  async write<T>(work: () => Promise<T>): Promise<Watched<T>> {
    this.keepLoan = false;
    const value = await work();
    await this.mark();
    return { value, incidents: [] };
  }

  async read<T>(work: () => Promise<T>): Promise<Watched<T>> {
    const lent = this.keepLoan ? readJson(this.readingFile) : undefined;
    this.keepLoan = false;
    this.reading = isReading(lent) ? lent : await this.beginReading();
    const value = await work();
    return { value, incidents: await this.undoReader() };
  }

  async close(): Promise<{ incidents: Incident[] }> {
    return { incidents: await this.undoReader() };
  }

  private async beginReading(): Promise<Reading> {
    const reading = { ...(await this.mark()), ignored: this.tracker.ignored };
    const { gitDir } = this.tracker;
    if (gitDir) this.indexBackup().hold([join(gitDir, 'index')]);
    writeJson(this.readingFile, reading, { durable: false });
    return reading;
  }

  private async undoReader(): Promise<Incident[]> {
    const { reading, tracker, git } = this;
    if (!reading) return [];
    this.reading = undefined;
    const attic = new Attic(git, this.folders.attic);
    const found = await tracker.mark(reading.ignored);
    const incidents: Incident[] = [];
    const paths = (await git.changes(reading.tree, found.tree)).map(({ path }) => path);
    if (paths.length > 0) {
      const files = paths.map((name) => ({ name, source: join(git.root, name) }));
      const savedAt = tracker.gitDir
        ? await attic.saveTree('read-only', found.tree, found.head.commit)
        : attic.saveFiles('read-only', files, 'copy');
      await tracker.restore(reading.tree);
      incidents.push({ kind: 'read-only-write', paths, savedAt });
    }
    const hasMoved = found.head.commit !== reading.head.commit || found.head.branch !== reading.head.branch;
    if (tracker.gitDir && hasMoved) incidents.push(...(await putBackHead(git, tracker.gitDir, attic, reading.head)));
    if (incidents.length > 0) {
      const index = this.indexBackup();
      for (const path of index.changed()) index.putBack(path);
    }
    rmSync(this.readingFile, { force: true });
    return incidents;
  }

  private indexBackup(): FileBackup {
    return new FileBackup(join(this.folders.own, 'index-backup'));
  }
}
