import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { recordOwner } from '../../state/conversation/owner.ts';
import { listFolder, readIfPresent, readJson, writeAtomically, writeJson } from '../../system/files.ts';
import { hasShape, isNumber, isOneOf, isText, orNull } from '../../system/shape.ts';

/** A call that waits for a host agent, as `next --json` prints it. */
export interface HostRequest {
  id: string;
  step: string;
  section: string | null;
  access: 'read' | 'write';
  workspace: string;
  prompt_file: string;
  schema_file: string | null;
  /** The process that waits for it. One that has since been replaced may have been after something else. */
  pid: number;
}

const isRequest = hasShape<HostRequest>({
  id: isText,
  step: isText,
  section: orNull(isText),
  access: isOneOf(['read', 'write']),
  workspace: isText,
  prompt_file: isText,
  schema_file: orNull(isText),
  pid: isNumber,
});

const REQUEST = '.request.json';
const REPLY = '.reply.txt';

/** Beside the prompt, so that it goes when the call ends. */
export function replyFileOf({ prompt_file }: Pick<HostRequest, 'prompt_file'>): string {
  return join(dirname(prompt_file), 'reply.txt');
}

/** Where the engine, `next` and `reply` meet. Plain files, so that any of them may die and come back. */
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
    return isRequest(readJson(join(this.folder, id + REQUEST)));
  }

  /** Answered ones included, damaged ones not. */
  requests(): HostRequest[] {
    const files = listFolder(this.folder)
      .filter((name) => name.endsWith(REQUEST))
      .sort();
    return files.map((name) => readJson(join(this.folder, name))).filter(isRequest);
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
