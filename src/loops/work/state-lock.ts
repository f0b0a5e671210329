import { mkdirSync } from 'node:fs';
import { codeOf, UsageError } from '../../system/errors.ts';
import { identify, identifySelf } from '../../system/process-table.ts';
import { formatEnv, readEnvValue, type StateFolder } from './state-folder.ts';

const LOCK = '.lock';
const META = '.lock/meta.env';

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

  /** Gives what a person should be told, if anything. `reclaim` also takes a lock that names no process. */
  acquire(reclaim = false): string[] {
    const notices = this.folder.has(LOCK) ? [this.clearStale(reclaim)] : [];
    this.folder.ignoreItself();
    try {
      mkdirSync(this.folder.path(LOCK));
    } catch (error) {
      throw codeOf(error) === 'EEXIST' ? this.heldBy('another process') : error;
    }
    this.renew();
    return notices;
  }

  /** `git clean -x` takes the lock with the folder. */
  renew(): void {
    if (!this.folder.has(META)) this.folder.write(META, this.meta);
  }

  release(): void {
    if (this.folder.read(META) === this.meta) this.folder.remove(LOCK);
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
    this.folder.remove(LOCK);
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
