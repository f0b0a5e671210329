import { buffer } from 'node:stream/consumers';
import { EXIT, messageOf } from '../../../system/errors.ts';

/** `convert.js pdf|word` takes a document on stdin and gives Markdown on stdout, with its pictures as data URLs. */

// The libraries report what they put up with on stdout.
for (const level of ['log', 'info', 'warn'] as const) console[level] = () => {};

try {
  const { toMarkdown } = await (process.argv[2] === 'pdf' ? import('./pdf.ts') : import('./word.ts'));
  process.stdout.write(await toMarkdown(await buffer(process.stdin)));
} catch (error) {
  process.stderr.write(error instanceof RangeError ? 'it is nested too deeply' : messageOf(error).replace(/\.$/, ''));
  process.exit(EXIT.usage);
}
