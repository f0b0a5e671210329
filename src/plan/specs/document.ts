import { spawnSync } from 'node:child_process';
import { MAX_TEXT_MEGABYTES, MEGABYTE, textOf } from '../../system/decode.ts';
import { UsageError } from '../../system/errors.ts';
import { hashOf } from '../../system/hash.ts';
import { packagePath } from '../../system/package.ts';
import { oneLine } from '../../system/text.ts';
import { extractPictures } from './pictures.ts';
import { MAX_FILE_MEGABYTES, type SpecFile, tooLarge } from './spec.ts';

type Document = Pick<SpecFile, 'text' | 'digest' | 'assets'>;

const DEADLINE_SECONDS = 120;

/** Reads Markdown, text, Word or PDF as a text and its pictures. `kept` is the earlier result for the same file. */
export function readDocument(
  bytes: Buffer,
  subject: string,
  options: { mayBeEmpty?: boolean; kept?: Document } = {},
): Document {
  const { mayBeEmpty, kept } = options;
  const kind = kindOf(bytes);
  const digest = kind && hashOf(bytes, 24);
  if (digest && digest === kept?.digest)
    return { text: kept.text, digest, assets: kept.assets?.filter(({ isEmbedded }) => isEmbedded) };
  const { text, assets } = extractPictures(textOf(kind ? convert(kind, bytes, subject) : bytes, subject, mayBeEmpty));
  if (Buffer.byteLength(text) > MAX_TEXT_MEGABYTES * MEGABYTE + 1)
    throw tooLarge(subject, `the limit is ${MAX_TEXT_MEGABYTES} MB`);
  // Extracted pictures miss drawings and layout, so the agents also get the original PDF.
  if (kind === 'pdf')
    assets.push({ name: `original-${digest?.slice(0, 8)}.pdf`, base64: bytes.toString('base64'), isEmbedded: true });
  return { text, digest, assets: assets.length > 0 ? assets : undefined };
}

/** Detects the format from the content, since stdin has no file name. */
function kindOf(bytes: Buffer): 'pdf' | 'word' | undefined {
  const start = bytes.toString('latin1', 0, 5);
  if (start === '%PDF-') return 'pdf';
  return start.startsWith('PK\x03\x04') && bytes.includes('word/') ? 'word' : undefined;
}

/** Converts in a separate process, so that only it loads the libraries and a hostile file cannot crash ours. */
function convert(kind: 'pdf' | 'word', input: Buffer, subject: string): Buffer {
  const args = [packagePath('dist', 'convert.js'), kind];
  const limits = { timeout: DEADLINE_SECONDS * 1000, maxBuffer: 2 * MAX_FILE_MEGABYTES * MEGABYTE };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { input, env: {}, ...limits });
  if (status === 0) return stdout;
  const reason = status === 2 ? oneLine(String(stderr), 200) : `it takes more than 1 GB or ${DEADLINE_SECONDS} seconds`;
  throw new UsageError(`${subject} cannot be read: ${reason}.`, 'Save it again, or export it as Markdown.');
}
