// What Node calls a pipe is a socket, and on Linux a socket cannot be opened as /dev/stdin or /dev/stdout, as shell
// scripts often do. So a step reads a file and writes to a real pipe. Neither keeps a name, so no crash leaves them.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const READ = constants.O_RDONLY | constants.O_NONBLOCK;

export function openStdin(text: string): number {
  return openUnlinked((path) => writeFileSync(path, text, { flag: 'wx', mode: 0o600 }), constants.O_RDONLY);
}

/** Serves one step after another, since making it takes a process. */
export class Fifo {
  private constructor(private readonly anchor: number) {}

  /** Undefined where Node's own pipe has to do. */
  static create(): Fifo | undefined {
    if (process.platform !== 'linux') return undefined;
    try {
      return new Fifo(openUnlinked((path) => execFileSync('mkfifo', ['-m', '600', path], { stdio: 'ignore' }), READ));
    } catch {
      return undefined;
    }
  }

  open(): { reader: Socket; writer: number } {
    const path = `/proc/self/fd/${this.anchor}`;
    const reader = new Socket({ fd: openSync(path, READ), writable: false });
    return { reader, writer: openSync(path, constants.O_WRONLY) };
  }

  close(): void {
    closeSync(this.anchor);
  }
}

function openUnlinked(create: (path: string) => void, flags: number): number {
  const path = join(tmpdir(), `loopx-${randomUUID()}`);
  create(path);
  try {
    return openSync(path, flags);
  } finally {
    unlinkSync(path);
  }
}
