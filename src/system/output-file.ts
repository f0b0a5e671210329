import { closeSync, fstatSync, openSync, readSync, unlinkSync } from 'node:fs';

const POLL_INTERVAL_MS = 50;
const CHUNK_BYTES = 64 * 1024;
/** Bounds each poll, so that a fast writer cannot delay deadlines and signals. */
const BYTES_PER_POLL = 16 * 1024 * 1024;

/** A file that a child writes and we read as it grows. It is unlinked at once, so even a crash leaves nothing. */
export class OutputFile {
  readonly descriptor: number;
  private position = 0;
  private timer?: NodeJS.Timeout;
  private listener?: (chunk: Buffer) => void;

  constructor(path: string) {
    this.descriptor = openSync(path, 'ax+', 0o600);
    unlinkSync(path);
  }

  follow(listener: (chunk: Buffer) => void): void {
    this.listener = listener;
    this.timer = setInterval(() => this.catchUp(BYTES_PER_POLL), POLL_INTERVAL_MS);
  }

  close(): void {
    clearInterval(this.timer);
    this.catchUp(Number.POSITIVE_INFINITY);
    closeSync(this.descriptor);
  }

  private catchUp(maxBytes: number): void {
    const end = Math.min(fstatSync(this.descriptor).size, this.position + maxBytes);
    while (this.position < end) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(this.descriptor, chunk, 0, CHUNK_BYTES, this.position);
      if (length === 0) return;
      this.position += length;
      this.listener?.(chunk.subarray(0, length));
    }
  }
}
