import { createHash } from 'node:crypto';

/** The SHA-256 of a text or of bytes in hex, or its first `length` digits. */
export function hashOf(text: string | Uint8Array, length?: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}
