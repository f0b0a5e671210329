import { StringDecoder } from 'node:string_decoder';

const KEPT_BYTES_PER_END = 32 * 1024;
const MAX_LINE_LENGTH = 16 * 1024 * 1024;

/** The start and the end of a stream, in bounded memory however much is written. */
export class OutputSample {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private total = 0;

  add(chunk: Buffer): void {
    this.total += chunk.length;
    const room = KEPT_BYTES_PER_END - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    const rest = chunk.subarray(room).subarray(-KEPT_BYTES_PER_END);
    const older = this.tail.subarray(Math.max(0, this.tail.length + rest.length - KEPT_BYTES_PER_END));
    this.tail = Buffer.concat([older, rest]);
  }

  toString(): string {
    const dropped = this.total - this.head.length - this.tail.length;
    if (dropped === 0) return Buffer.concat([this.head, this.tail]).toString();
    return `${this.head}\n[… ${dropped} bytes left out …]\n${this.tail}`;
  }
}

/** Cuts a stream into lines. A line too long to hold in memory is dropped whole. */
export class LineSplitter {
  private readonly decoder = new StringDecoder('utf8');
  /** Undefined while a line that is too long is being skipped. */
  private partial: string | undefined = '';

  constructor(private readonly onLine: (line: string) => void) {}

  add(chunk: Buffer): void {
    if (this.partial === undefined && !chunk.includes('\n')) return;
    for (const [index, piece] of this.decoder.write(chunk).split('\n').entries()) {
      if (index > 0) this.flush();
      if (this.partial === undefined) continue;
      this.partial = this.partial.length + piece.length > MAX_LINE_LENGTH ? undefined : this.partial + piece;
    }
  }

  end(): void {
    if (this.partial) this.flush();
  }

  private flush(): void {
    if (this.partial !== undefined) this.onLine(this.partial.replace(/\r$/, ''));
    this.partial = '';
  }
}
