import { buffer } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { EXIT, messageOf } from '../../../system/errors.ts';

/** `convert.js pdf|word` takes a document on stdin and prints Markdown on stdout, with its pictures as data URLs. */

const MAX_BYTES = 2 ** 30;

// A decompression bomb blocks this thread and fills buffers that no heap limit counts, so a second thread watches.
const WATCH = `setInterval(() => process.memoryUsage.rss() > ${MAX_BYTES} && process.kill(process.pid, 'SIGKILL'), 50)`;
new Worker(WATCH, { eval: true }).unref();

// The libraries print their warnings on stdout, where they would mix with the Markdown.
for (const level of ['log', 'info', 'warn'] as const) console[level] = () => {};

try {
  const { toMarkdown } = await (process.argv[2] === 'pdf' ? import('./pdf.ts') : import('./word.ts'));
  process.stdout.write(await toMarkdown(await buffer(process.stdin)));
} catch (error) {
  process.stderr.write(error instanceof RangeError ? 'it is nested too deeply' : messageOf(error).replace(/\.$/, ''));
  process.exit(EXIT.usage);
}
