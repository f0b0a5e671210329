import { decodeText, MAX_TEXT_MEGABYTES, MEGABYTE } from '../system/decode.ts';
import { UsageError } from '../system/errors.ts';

/** What a lone `-` stands for. `label` is what the text is to the user, such as "spec". */
export async function readStdin(label: string, maxMegabytes = MAX_TEXT_MEGABYTES): Promise<string> {
  const subject = `The ${label} on stdin`;
  const text = decodeText(await readStdinBytes(label, maxMegabytes));
  if (text === undefined) throw new UsageError(`${subject} is binary data, not text.`, 'Pipe in text.');
  if (text.trim() === '') throw new UsageError(`${subject} is empty.`, 'Pipe it in, then run again.');
  return text;
}

export async function readStdinBytes(label: string, maxMegabytes: number): Promise<Buffer> {
  if (process.stdin.isTTY) process.stderr.write(`Type or paste the ${label}, then press Ctrl-D on an empty line.\n`);
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > maxMegabytes * MEGABYTE)
      throw new UsageError(`The ${label} on stdin is too large: the limit is ${maxMegabytes} MB.`, 'Cut it down.');
  }
  return Buffer.concat(chunks);
}
