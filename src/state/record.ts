import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../system/errors.ts';
import { isObject, readJson, writeAtomically } from '../system/files.ts';
import { hashOf } from '../system/hash.ts';
import { Attachments } from './attachments.ts';
import type { RunState, SectionProgress, Tier } from './events.ts';
import { migrateRecord } from './migrate.ts';
import type { RunKind } from './store.ts';
import { noUsage, type UsageSummary } from './usage.ts';

const RECORD_VERSION = 2;
const RECORD_FILE = 'record.json';
const SPARE_FILE = 'record.spare.json';

/** What `status` shows of a run, whatever its kind. */
export interface Progress {
  phase: string | null;
  sections: SectionProgress[];
  /** For a loop: the current iteration, or the last one if none is running. */
  iteration?: number;
}

export interface Question {
  id: string;
  text: string;
  /** What a person needs to see before answering. */
  detail?: string;
  options: string[];
  /** What `--auto` takes. */
  assumption?: string;
  /** The answer must be one of the options. */
  isChoice?: boolean;
}

export interface Decision {
  question: string;
  answer: string;
  /** Nobody was asked. */
  assumed: boolean;
}

/** A section that has been given to the workers. */
export interface Assignment {
  workflow: string;
  /** How many of the workflow's messages have been applied to the record. */
  seen: number;
  /** The hash of the last build state that the workflow sent. If the record's state differs, that work was replaced. */
  stateHash: string;
  worker?: string;
}

/** The envelope that every kind of run shares. `data` is the kind's own. */
export interface RunRecord<Data = unknown> {
  id: string;
  kind: RunKind;
  startedAt: string;
  updatedAt: string;
  state: RunState;
  /** How it last ended. */
  end?: {
    exitCode: number;
    message: string;
    remedy?: string;
    summary?: string;
    cancelled?: boolean;
    /** The ref that holds unfinished work. */
    savedAt?: string;
  };
  /** Where its commits land, such as `refs/heads/main`. Null for a detached HEAD. */
  branch?: string | null;
  /** The flags that `resume` reuses, by their configuration keys. */
  flags: Record<string, unknown>;
  /** Increases when work is deliberately done again, so that the new calls do not reuse stored replies. */
  epoch: number;
  activeMs: number;
  usage: UsageSummary;
  tier: Tier | null;
  /** The reviewers, other than the builder, who answered in the last round. */
  reviewers: string[];
  openQuestions: Question[];
  /** Answers that have not been used yet, by question id. */
  answers: Record<string, string>;
  decisions: Decision[];
  /** The private folder outside the repository in which agents find their prompts. */
  promptFolder?: string;
  /** The file mode of the documents, set if they quote a file that is not readable by everyone. */
  fileMode?: number;
  /** By section. */
  assignments?: Record<string, Assignment>;
  progress: Progress;
  data: Data;
}

export function newRecord<Data>(kind: RunKind, data: Data): RunRecord<Data> {
  const now = new Date().toISOString();
  return {
    id: `${now.slice(0, 10).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`,
    kind,
    startedAt: now,
    updatedAt: now,
    state: 'running',
    flags: {},
    epoch: 0,
    activeMs: 0,
    usage: noUsage(),
    tier: null,
    reviewers: [],
    openQuestions: [],
    answers: {},
    decisions: [],
    progress: { phase: null, sections: [] },
    data,
  };
}

export function writeRecord(folder: string, record: RunRecord): void {
  const body = JSON.stringify(record);
  const text = `{"version":${RECORD_VERSION},"checksum":"${hashOf(body)}","record":${body}}\n`;
  writeAtomically(join(folder, RECORD_FILE), text);
  // The record is safe by now, so the spare need not be atomic. Deleting it first avoids the flush that overwriting
  // causes.
  rmSync(join(folder, SPARE_FILE), { force: true });
  writeFileSync(join(folder, SPARE_FILE), text);
}

/** Falls back to the spare copy if the record is damaged or missing. Returns undefined if neither is usable. */
export function readRecord<Data>(folder: string, onSpare?: () => void): RunRecord<Data> | undefined {
  const record = readVerified(join(folder, RECORD_FILE));
  const spare = record ? undefined : readVerified(join(folder, SPARE_FILE));
  if (spare) onSpare?.();
  return (record ?? spare) as RunRecord<Data> | undefined;
}

export function refuseNewerVersion(file: string, version: unknown, known: number): void {
  if (typeof version !== 'number' || version <= known) return;
  throw new UsageError(
    `${file} has format version ${version}, from a newer angry-ralph; this one reads version ${known}.`,
    'Upgrade angry-ralph to go on with that run, or archive it and start anew with --fresh.',
  );
}

function readVerified(file: string): unknown {
  const stored = readJson(file);
  if (!isObject(stored)) return undefined;
  refuseNewerVersion(file, stored.version, RECORD_VERSION);
  const { record, version, checksum } = stored;
  if (!isObject(record) || checksum !== hashOf(JSON.stringify(record))) return undefined;
  return version === RECORD_VERSION ? record : migrateRecord(record, new Attachments(dirname(file)));
}
