import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { exists, moveEntry } from '../../system/entries.ts';
import { isInside, listFolder, readIfPresent, writeAtomically } from '../../system/files.ts';
import { ignoreFolder } from '../../system/git/exclude.ts';
import { shellQuote, timeDigits } from '../../system/text.ts';

/** The names are those of the ralph-wiggum-codex runner, so that scripts written for it go on working. */
export const FILES = {
  objective: 'objective.md',
  acceptance: 'acceptance-criteria.md',
  feedback: 'feedback.md',
  stop: 'STOP',
};

export const OUTPUTS = {
  state: 'state.env',
  workSummary: 'work-summary.md',
  reviewFeedback: 'review-feedback.md',
  reviewResult: 'review-result.txt',
  blocked: 'RALPH-BLOCKED.md',
  complete: '.ralph-complete',
  workSchema: 'work-schema.json',
  reviewSchema: 'review-schema.json',
  history: 'iteration-history.md',
  autoFeedback: 'auto-feedback.md',
  summary: 'run-summary.md',
  eventsTsv: 'events.log',
  eventsJsonl: 'events.jsonl',
  progress: 'progress',
  validation: 'validation',
};

/** Shows a `work` run to people and scripts. An agent may delete it at any time, so every write makes it anew. */
export class StateFolder {
  constructor(readonly root: string) {}

  path(name: string): string {
    return join(this.root, name);
  }

  has(name: string): boolean {
    return exists(this.path(name));
  }

  read(name: string): string | undefined {
    return readIfPresent(this.path(name));
  }

  write(name: string, text: string): void {
    this.ignoreItself();
    writeAtomically(this.path(name), text, { durable: false });
  }

  append(name: string, text: string): void {
    this.ignoreItself();
    mkdirSync(dirname(this.path(name)), { recursive: true });
    appendFileSync(this.path(name), text);
  }

  remove(name: string): void {
    rmSync(this.path(name), { force: true, recursive: true });
  }

  /** Moves an earlier run's output out of the way, with the inputs that are named. */
  archive(inputs: readonly string[]): void {
    const archive = this.path(join('archive', timeDigits()));
    const holdsTranscripts = (name: string) =>
      listFolder(this.path(name)).some((file) => /^iteration-\d+-.*attempt-\d+\.jsonl$/.test(file));
    const names = [...Object.values(OUTPUTS), ...listFolder(this.root).filter(holdsTranscripts), ...inputs];
    for (const name of names) if (this.has(name)) moveEntry(this.path(name), join(archive, name));
  }

  /** What lies in a folder that no loop has used yet, besides a loop's inputs and the `named` files. */
  foreignEntries(named: readonly string[]): string[] {
    if (this.has(OUTPUTS.state) || this.read('.gitignore')?.trim() === '*') return [];
    const expected = [...Object.values(FILES), '.lock', '.gitignore', '.gitkeep', '.DS_Store'];
    const isNamed = (name: string) => named.some((file) => isInside(this.path(name), file));
    return listFolder(this.root).filter((name) => !expected.includes(name) && !isNamed(name));
  }

  ignoreItself(): void {
    ignoreFolder(this.root);
  }
}

/** `KEY=value` lines that a shell can source. */
export function formatEnv(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([key, value]) => `${key}=${shellQuote(String(value))}\n`)
    .join('');
}

export function readEnvValue(text: string | undefined, key: string): string | undefined {
  return new RegExp(`^${key}=["']?(.*?)["']?\\s*$`, 'm').exec(text ?? '')?.[1];
}
