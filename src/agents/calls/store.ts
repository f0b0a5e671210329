import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { addUsage, noUsage, type UsageSummary } from '../../state/usage.ts';
import { listFolder, readJson, writeAtomically, writeJson } from '../../system/files.ts';
import { hashOf } from '../../system/hash.ts';
import type { Mask } from '../../system/secrets.ts';
import type { CallKey } from '../port.ts';
import { type StoredCall, storedCallSchema } from './stored-call.ts';
import { UnavailableAgents } from './unavailable.ts';

const MAX_TRANSCRIPT_BYTES = 32 * 1024 * 1024;

/** Such as `green.section-02-parse.claude.1`. Safe as a file name. */
export function callName({ step, section, unit, agent, attempt }: CallKey): string {
  return [step, section ?? (unit && fileSafe(unit)), agent, attempt].filter(Boolean).join('.');
}

/** The files that are written while a call runs. */
export function callFiles(runFolder: string, name: string) {
  const at = (file: string) => join(runFolder, 'calls', name, file);
  return { prompt: at('prompt.md'), transcript: at('transcript.log'), actions: at('actions.log') };
}

/** Every finished call of a run, each stored before it is acted on. */
export class CallStore {
  readonly usage: UsageSummary = noUsage();
  /** The agents that have given a reply. */
  readonly answered = new Set<string>();
  readonly unavailable = new UnavailableAgents();
  charged = 0;
  private readonly folder: string;
  private readonly namesByRequest = new Map<string, string[]>();
  private readonly names = new Set<string>();
  /** The last attempt per step, section and agent, so that a loop's thousandth call need not count up from 1. */
  private readonly lastReserved = new Map<string, number>();

  constructor(private readonly runFolder: string) {
    this.folder = join(runFolder, 'calls');
    for (const call of this.all()) {
      this.index(call);
      this.unavailable.note(call, { isEarlier: true });
    }
  }

  all(): StoredCall[] {
    const calls = listFolder(this.folder).flatMap((name) => this.read(name) ?? []);
    return calls.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  }

  forRequest(requestKey: string): StoredCall[] {
    return (this.namesByRequest.get(requestKey) ?? []).flatMap((name) => this.read(name) ?? []);
  }

  /** A call that an earlier process never finished is made again under the same number. */
  reserveKey(place: Omit<CallKey, 'attempt'>): CallKey {
    const placeName = callName({ ...place, attempt: 0 });
    let attempt = (this.lastReserved.get(placeName) ?? 0) + 1;
    while (this.names.has(callName({ ...place, attempt }))) attempt += 1;
    this.lastReserved.set(placeName, attempt);
    return { ...place, attempt };
  }

  /** Saves the prompt and opens two logs: everything that the agent prints, and its actions, one per line. */
  begin(key: CallKey, prompt: string, mask: Mask) {
    const files = callFiles(this.runFolder, callName(key));
    writeAtomically(files.prompt, prompt, { durable: false });
    const transcript = openLog(files.transcript, mask);
    const actions = openLog(files.actions, mask);
    const close = () => {
      transcript.close();
      actions.close();
    };
    return { write: transcript.write, writeAction: actions.write, close };
  }

  finish(call: StoredCall): void {
    this.add(call);
    this.unavailable.note(call, { isEarlier: false });
  }

  has(name: string): boolean {
    return this.names.has(name);
  }

  /** Stores a call without tracking the agent's availability, since a worker has its own logins and limits. */
  add(call: StoredCall): void {
    writeJson(join(this.folder, callName(call), 'call.json'), call);
    this.index(call);
  }

  ofSection(section: string): StoredCall[] {
    return [...this.names].filter((name) => name.includes(`.${section}.`)).flatMap((name) => this.read(name) ?? []);
  }

  private index(call: StoredCall): void {
    this.names.add(callName(call));
    this.namesByRequest.set(call.occasion, [...(this.namesByRequest.get(call.occasion) ?? []), callName(call)]);
    addUsage(this.usage, call, call.outcome.usage);
    if (call.outcome.kind === 'reply') this.answered.add(call.agent);
    if (!call.uncharged) this.charged += 1;
  }

  /** A damaged call counts as one that never finished, and so is made again if the run still needs it. */
  private read(name: string): StoredCall | undefined {
    return storedCallSchema.safeParse(readJson(join(this.folder, name, 'call.json'))).data;
  }
}

function openLog(path: string, mask: Mask) {
  const log = openSync(path, 'w');
  let room = MAX_TRANSCRIPT_BYTES;
  const write = (line: string) => {
    if (room <= 0) return;
    room -= writeSync(log, `${mask(line)}\n`);
    if (room <= 0) writeSync(log, '[the rest is left out]\n');
  };
  return { write, close: () => closeSync(log) };
}

// A unit's name is a model's free text.
function fileSafe(text: string): string {
  if (/^[a-z0-9-]{1,60}$/.test(text)) return text;
  const slug = text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 40);
  return `${slug}-${hashOf(text, 6)}`;
}
