import { renameSync } from 'node:fs';
import { statOf } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import { listFolder, unlessMissing } from '../../system/files.ts';
import { identify, identifySelf } from '../../system/process-table.ts';
import { formatEnv, readEnvValue, type StateFolder } from './state-folder.ts';

const LOCK = '.lock';
const META = '.lock/meta.env';
const DRAFT = `.lock.${process.pid}.tmp`;

/** The checkout's lock keeps our own runs apart. This one also keeps out another runner, or another checkout's run. */
export class StateLock {
  private readonly meta: string;

  constructor(
    private readonly folder: StateFolder,
    run: { id: string; cwd: string },
  ) {
    const { pid, started } = identifySelf();
    const since = new Date().toISOString();
    this.meta = formatEnv({ PID: pid, PID_STARTED: started, RUN_ID: run.id, STARTED_AT: since, CWD: run.cwd });
  }

  /** Returns what a person should be told, if anything. `reclaim` also takes a lock that names no process. */
  acquire(reclaim = false): string[] {
    const notices = this.folder.has(LOCK) ? [this.clearStale(reclaim)] : [];
    if (!this.create()) throw this.heldBy('another process');
    return notices;
  }

  /** Version 0.1 made the folder first and `meta.env` after it. A newer folder may be another runner's, still being made. */
  isHalfMade(): boolean {
    const path = this.folder.path(LOCK);
    const stat = statOf(path);
    const isOld = stat?.isDirectory() === true && stat.mtimeMs < performance.timeOrigin;
    return isOld && listFolder(path).every((name) => name.endsWith('.tmp'));
  }

  /** `git clean -x` takes the lock with the folder. */
  renew(): void {
    if (!this.folder.has(LOCK)) this.create();
  }

  release(): void {
    if (this.folder.read(META) === this.meta) this.remove();
  }

  /** The lock comes and goes by a rename, so that a kill never leaves it without its metadata. */
  private create(): boolean {
    this.folder.write(`${DRAFT}/meta.env`, this.meta);
    try {
      // A rename would replace the empty folder that another runner has just made.
      if (this.folder.has(LOCK)) return false;
      renameSync(this.folder.path(DRAFT), this.folder.path(LOCK));
      return true;
    } catch (error) {
      if (this.folder.has(LOCK)) return false;
      throw error;
    } finally {
      this.folder.remove(DRAFT);
    }
  }

  private remove(): void {
    this.folder.remove(DRAFT);
    unlessMissing(() => renameSync(this.folder.path(LOCK), this.folder.path(DRAFT)));
    this.folder.remove(DRAFT);
  }

  private clearStale(reclaim: boolean): string {
    const meta = this.readMeta();
    const pid = Number(readEnvValue(meta, 'PID'));
    const isNamed = Number.isSafeInteger(pid) && pid > 0;
    if (!isNamed && !reclaim) {
      throw new UsageError(
        `${this.folder.path(LOCK)} is locked, and its metadata (meta.env) is missing or unreadable.`,
        'If no other loop is at work there, run again with --reclaim-stale-lock.',
      );
    }
    const holder = isNamed ? identify(pid) : undefined;
    if (holder && (readEnvValue(meta, 'PID_STARTED') ?? holder.started) === holder.started)
      throw this.heldBy(`pid ${pid}`);
    this.remove();
    return `Reclaimed a stale lock: ${isNamed ? `its process, ${pid}, has ended` : 'its metadata was unreadable'}.`;
  }

  private readMeta(): string | undefined {
    try {
      return this.folder.read(META);
    } catch {
      return undefined;
    }
  }

  private heldBy(holder: string): UsageError {
    return new UsageError(
      `Another loop is already running with ${this.folder.root}: ${holder} holds its lock.`,
      'Wait for it or end it, or give this run a --state-dir of its own.',
    );
  }
}
