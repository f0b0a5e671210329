import { rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { awakeMs } from '../system/clock.ts';
import { exists } from '../system/entries.ts';
import { EXIT, type Stop } from '../system/errors.ts';
import type { Location } from '../system/git/locate.ts';
import { type Mask, maskData, type Secret } from '../system/secrets.ts';
import { update } from '../system/update.ts';
import { Attachments } from './attachments.ts';
import { Documents } from './documents.ts';
import type { Emit, Listener, NoticeTopic, RunEvent, RunState, TimedEvent } from './events.ts';
import { journalPathOf } from './journal.ts';
import { type Progress, type RunRecord, writeRecord } from './record.ts';
import { cancelRequestOf, runFolderOf } from './store.ts';
import { clearEndUnsaved } from './unsaved-end.ts';

/** How one kind of run shows its data. */
export interface RunView<Data> {
  phases: readonly string[];
  progress(data: Data): Progress;
  /** Writes the documents that mirror the record. Called after every save. */
  publish?(session: Session<Data>): void;
}

interface SessionOptions<Data> {
  location: Location;
  record: RunRecord<Data>;
  view: RunView<Data>;
  listener: Listener;
  signal: AbortSignal;
  mask: Mask;
  /** The secrets in the user's ignored files, which no commit may hold. */
  secrets?: readonly Secret[];
}

/** What every session offers, whatever its kind. */
export type AnySession = Pick<Session<unknown>, keyof Session<unknown>>;

/** A run as one process holds it: the authoritative record in memory, and the means to save and show it. */
export class Session<Data> {
  readonly location: Location;
  readonly record: RunRecord<Data>;
  readonly signal: AbortSignal;
  readonly mask: Mask;
  readonly secrets: readonly Secret[];
  readonly folder: string;
  readonly documents: Documents;
  readonly attachments: Attachments;
  private readonly activeBefore: number;
  private readonly startedAt = awakeMs();
  private readonly noticed = new Set<string>();

  constructor(private readonly options: SessionOptions<Data>) {
    this.location = options.location;
    this.record = options.record;
    this.signal = options.signal;
    this.mask = options.mask;
    this.secrets = options.secrets ?? [];
    this.folder = runFolderOf(this.location, this.record.kind);
    this.documents = new Documents(this.location.root, this.folder);
    this.documents.mode = this.record.fileMode;
    this.attachments = new Attachments(this.folder);
    this.activeBefore = this.record.activeMs;
  }

  get data(): Data {
    return this.record.data;
  }

  /** The total over all of the run's processes, without the time that the machine slept. */
  get activeMs(): number {
    return this.activeBefore + awakeMs() - this.startedAt;
  }

  get isCancelled(): boolean {
    return this.signal.aborted && exists(cancelRequestOf(this.location));
  }

  start(): void {
    const { record } = this;
    // A failed run makes new calls when it is resumed, instead of reusing the replies that it failed on.
    if (record.state === 'failed') record.epoch += 1;
    update(record, { state: 'running', end: undefined, openQuestions: [] });
    rmSync(cancelRequestOf(this.location), { force: true });
    this.save();
    clearEndUnsaved(this.folder);
  }

  announce(resumed: boolean): void {
    const { record } = this;
    const phases = [...this.options.view.phases];
    const current = phases.indexOf(record.progress.phase ?? '');
    const finished_phases = current === -1 ? [] : phases.slice(0, current);
    this.emit({
      type: 'run_started',
      run: record.id,
      kind: record.kind,
      resumed,
      phases,
      finished_phases,
      usage: this.usageTotals,
    });
  }

  get usageTotals() {
    const { by_step, by_section, by_agent, ...totals } = this.record.usage;
    return totals;
  }

  /** Synchronous, so that a change made without an `await` in it is stored whole or not at all. */
  save(): void {
    const { record } = this;
    record.updatedAt = new Date().toISOString();
    record.activeMs = this.activeMs;
    record.progress = this.options.view.progress(record.data);
    writeRecord(this.folder, record);
    this.options.view.publish?.(this);
  }

  emit(event: RunEvent): void {
    const masked: TimedEvent = maskData({ time: new Date().toISOString(), ...event }, this.mask);
    try {
      if (event.type !== 'call_activity')
        this.documents.append(journalPathOf(this.record.kind), `${JSON.stringify(masked)}\n`);
    } finally {
      this.options.listener(masked);
    }
  }

  /** An event sink for code that has no session. Like `notice`, it drops repeated notices. */
  readonly report: Emit = (event) =>
    event.type === 'notice' ? this.notice(event.level, event.text, event.about) : this.emit(event);

  /** Emits each distinct text only once per process. */
  notice(level: 'info' | 'warning', text: string, about?: NoticeTopic): void {
    if (this.noticed.has(text)) return;
    this.noticed.add(text);
    this.emit({ type: 'notice', level, text, about });
  }

  /** Makes the run's documents private if any of these files, which they will quote, is private. */
  inheritPermissions(paths: readonly string[]): void {
    const modes = paths.map((path) => statSync(resolve(this.location.root, path), { throwIfNoEntry: false })?.mode);
    const isPrivate = modes.some((mode) => mode !== undefined && (mode & 0o044) !== 0o044);
    if (!isPrivate) return;
    this.record.fileMode = 0o600;
    this.documents.mode = 0o600;
  }

  writeDocument(path: string, content: string): void {
    this.documents.write(path, this.mask(content));
  }

  end(state: RunState, { exitCode, message, remedy, savedAt }: Ending, summary?: string): void {
    this.record.state = state;
    this.record.end = {
      exitCode,
      message: this.mask(message),
      remedy,
      summary: summary && this.mask(summary),
      cancelled: this.isCancelled || undefined,
      savedAt,
    };
    this.save();
    this.emit({ type: 'run_ended', state, exit_code: exitCode, message, remedy, summary });
  }
}

export type Ending = Pick<Stop, 'exitCode' | 'message'> & { remedy?: string; savedAt?: string };

export function stateAfter(exitCode: number): RunState {
  const states: Record<number, RunState> = {
    [EXIT.done]: 'complete',
    [EXIT.rejected]: 'failed',
    [EXIT.waiting]: 'waiting',
    [EXIT.paused]: 'paused',
  };
  return states[exitCode] ?? 'interrupted';
}
