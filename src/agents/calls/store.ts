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

/** What is kept of a call from its start on. */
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
  /** By place, so that the thousandth call of a loop does not count up from 1. */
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

  forRequest(occasion: string): StoredCall[] {
    return (this.namesByRequest.get(occasion) ?? []).flatMap((name) => this.read(name) ?? []);
  }

  /** A call that an earlier process never finished is made again under the same number. */
  reserveKey(place: Omit<CallKey, 'attempt'>): CallKey {
    const placeName = callName({ ...place, attempt: 0 });
    let attempt = (this.lastReserved.get(placeName) ?? 0) + 1;
    while (this.names.has(callName({ ...place, attempt }))) attempt += 1;
    this.lastReserved.set(placeName, attempt);
    return { ...place, attempt };
  }

  /** Keeps the prompt, and opens the logs: of all that the agent prints, and of its actions, one a line. */
  begin(key: CallKey, prompt: string, mask: Mask) {
    const files = callFiles(this.runFolder, callName(key));
    writeAtomically(files.prompt, prompt, { durable: false });
    const [transcript, actions] = [openLog(files.transcript, mask), openLog(files.actions, mask)];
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

  /** For a call that another machine made, whose logins and limits are not ours. */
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
