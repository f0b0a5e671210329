import { analyse } from 'chardet';
import iconv from 'iconv-lite';

/** Text that is not UTF-8. A bundle of its own, since its tables would slow every start. */

const SAMPLE_BYTES = 16_384;
const LEAST_CONFIDENCE = 60;
// A few accents do not tell these from Windows-1252: chardet reads "naïve" as the Czech "naďve".
const LIKE_WINDOWS_1252 = /^(ISO-8859-[129]|windows-125[02478])$/;

/** With no byte order mark, the zero of a Latin letter tells the order. */
export function decodeUtf16(bytes: Buffer): string {
  const isBigEndian = bytes[0] === 0xfe || (bytes[0] !== 0xff && bytes.indexOf(0) % 2 === 0);
  return iconv.decode(bytes, isBigEndian ? 'utf-16be' : 'utf-16le');
}

export function decodeCodePage(bytes: Buffer): string {
  // chardet takes a second a megabyte, and learns nothing from plain ASCII.
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 100);
  const guess = analyse(bytes.subarray(start, start + SAMPLE_BYTES)).find(
    ({ name, confidence }) => confidence > LEAST_CONFIDENCE && !LIKE_WINDOWS_1252.test(name),
  );
  return iconv.decode(bytes, guess && iconv.encodingExists(guess.name) ? guess.name : 'windows-1252');
}
