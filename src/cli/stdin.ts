import { buffer } from 'node:stream/consumers';
import { decodeText } from '../system/decode.ts';
import { UsageError } from '../system/errors.ts';

/** What a lone `-` stands for. `label` is what the text is to the user, such as "spec". */
export async function readStdin(label: string, maxMegabytes = Number.POSITIVE_INFINITY): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write(`Type or paste the ${label}, then press Ctrl-D on an empty line.\n`);
  const subject = `The ${label} on stdin`;
  const bytes = await buffer(process.stdin);
  if (bytes.length > maxMegabytes * 2 ** 20)
    throw new UsageError(`${subject} is too large: the limit is ${maxMegabytes} MB.`, 'Cut it down.');
  const text = decodeText(bytes);
  if (text === undefined) throw new UsageError(`${subject} is binary data, not text.`, 'Pipe in text.');
  if (text.trim() === '') throw new UsageError(`${subject} is empty.`, 'Pipe it in, then run again.');
  return text;
}
