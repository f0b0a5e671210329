import { isSurelyText } from './protocol.ts';

/** Half of the longest string that Node can hold. */
export const MAX_MEGABYTES = 256;

/** A step's stdout. With `passOn`, it is kept only for as long as it may still be a JSON object. */
export class Transcript {
  private chunks: Buffer[] = [];
  private size = 0;
  private nextCheckSize = 0;
  private isText = false;

  constructor(private readonly passOn?: (text: Buffer) => void) {}

  get isTooLong(): boolean {
    return this.size > MAX_MEGABYTES * 1024 * 1024;
  }

  /** Returns whether there is room for more. */
  add(chunk: Buffer): boolean {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.passOn && this.hasProvedText()) {
      for (const held of this.chunks.splice(0)) this.passOn(held);
      this.size = 0;
    }
    return !this.isTooLong;
  }

  text(): string {
    return Buffer.concat(this.chunks).toString();
  }

  private hasProvedText(): boolean {
    if (!this.isText && this.size >= this.nextCheckSize) {
      this.isText = isSurelyText(this.text());
      // Each check reads the whole buffer, so checks become rarer as it grows.
      this.nextCheckSize = this.size > 65_536 ? this.size * 2 : 0;
    }
    return this.isText;
  }
}
