import { buffer } from 'node:stream/consumers';
import { decodeText } from '../system/decode.ts';
import { UsageError } from '../system/errors.ts';

/** `label` is what the text is to the user, such as "spec". */
export async function readStdin(label: string): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write(`Type the ${label}, then press Ctrl-D on an empty line.\n`);
  const text = decodeText(await buffer(process.stdin));
  if (text === undefined) throw new UsageError(`The ${label} on stdin is binary data, not text.`, 'Pipe in text.');
  return text;
}
