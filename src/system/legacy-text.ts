import { analyse } from 'chardet';
import iconv from 'iconv-lite';

/** Decodes text that is not UTF-8. This is a separate bundle, because its tables would slow every start. */

const SAMPLE_BYTES = 16_384;
const MIN_CONFIDENCE = 60;
// A few accents do not tell these from Windows-1252: chardet reads "naïve" as the Czech "naďve".
const LIKE_WINDOWS_1252 = /^(ISO-8859-[129]|windows-125[02478])$/;

/** Without a byte order mark, the position of a Latin letter's zero byte shows the byte order. */
export function decodeUtf16(bytes: Buffer): string {
  const isBigEndian = bytes[0] === 0xfe || (bytes[0] !== 0xff && bytes.indexOf(0) % 2 === 0);
  return iconv.decode(bytes, isBigEndian ? 'utf-16be' : 'utf-16le');
}

export function decodeCodePage(bytes: Buffer): string {
  // chardet takes a second a megabyte, and learns nothing from plain ASCII.
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 100);
  const guess = analyse(bytes.subarray(start, start + SAMPLE_BYTES)).find(
    ({ name, confidence }) => confidence > MIN_CONFIDENCE && !LIKE_WINDOWS_1252.test(name),
  );
  return iconv.decode(bytes, guess && iconv.encodingExists(guess.name) ? guess.name : 'windows-1252');
}
