import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { recordOwner } from '../../state/conversation/owner.ts';
import { listFolder, readIfPresent, readJson, writeAtomically, writeJson } from '../../system/files.ts';

/** A call that waits for a host agent, as `next --json` prints it. */
export type HostRequest = z.infer<typeof requestSchema>;

const requestSchema = z.object({
  id: z.string(),
  step: z.string(),
  section: z.nullable(z.string()),
  access: z.enum(['read', 'write']),
  workspace: z.string(),
  prompt_file: z.string(),
  schema_file: z.nullable(z.string()),
  /** The process that waits for the reply. A request from an earlier process may be out of date. */
  pid: z.number(),
});

const REQUEST = '.request.json';
const REPLY = '.reply.txt';

/** The reply file is beside the prompt, so that it is deleted when the call ends. */
export function replyFileOf({ prompt_file }: Pick<HostRequest, 'prompt_file'>): string {
  return join(dirname(prompt_file), 'reply.txt');
}

/** Passes requests and replies between the engine, `next` and `reply`. It uses files, so any of them can be restarted. */
export class Mailbox {
  private readonly folder: string;

  constructor(private readonly runFolder: string) {
    this.folder = join(runFolder, 'mailbox');
  }

  post(request: HostRequest): void {
    recordOwner(this.runFolder);
    writeJson(join(this.folder, request.id + REQUEST), request);
  }

  holds(id: string): boolean {
    return requestSchema.safeParse(readJson(join(this.folder, id + REQUEST))).success;
  }

  /** Includes answered requests, and skips damaged ones. */
  requests(): HostRequest[] {
    const files = listFolder(this.folder)
      .filter((name) => name.endsWith(REQUEST))
      .sort();
    return files
      .map((name) => readJson(join(this.folder, name)))
      .flatMap((stored) => requestSchema.safeParse(stored).data ?? []);
  }

  waiting(): HostRequest[] {
    return this.requests().filter(({ id }) => this.replyTo(id) === undefined);
  }

  /** Also takes the answer to a question, by its id. */
  answer(id: string, text: string): void {
    writeAtomically(join(this.folder, id + REPLY), text);
  }

  replyTo(id: string): string | undefined {
    return readIfPresent(join(this.folder, id + REPLY));
  }

  withdraw(id: string): void {
    for (const suffix of [REQUEST, REPLY]) rmSync(join(this.folder, id + suffix), { force: true });
  }

  clear(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
