import { readSync } from 'node:fs';
import { onCommand, onStop, onTool } from '../loops/hook/index.ts';
import { type HookAnswer, parseHookInput, type ToolAnswer } from '../loops/hook/protocol.ts';
import { asStop, codeOf, EXIT } from '../system/errors.ts';

/**
 * `hook stop`, `hook tool` and `hook command`, also as an entry point of their own that loads no command line.
 * The exit code is always 0: to Claude Code, 2 means "block", and nothing would count that against the cap.
 */
export async function main(event = process.argv[3]): Promise<number> {
  const answer = await respond(event).catch((error): HookAnswer => {
    const { message, remedy } = asStop(error);
    return { systemMessage: `angry-ralph: ${message} ${remedy}` };
  });
  if (answer) process.stdout.write(`${JSON.stringify(answer)}\n`);
  return EXIT.done;
}

async function respond(event: string | undefined): Promise<HookAnswer | ToolAnswer | undefined> {
  const input = parseHookInput(await readStdin());
  if (event === 'tool') return onTool(input);
  return event === 'stop' ? onStop(input) : onCommand(input);
}

/** `process.stdin` takes milliseconds to set up, and is needed only for a pipe that does not block. */
async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(64 * 1024);
      const length = readSync(0, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
    }
  } catch (error) {
    if (codeOf(error) === 'EAGAIN') for await (const chunk of process.stdin) chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
