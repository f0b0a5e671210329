import { runLoop } from '../../loops/promise-loop.ts';
import { UsageError } from '../../system/errors.ts';
import type { CommandInput } from '../input.ts';
import { invokeWithText } from '../loops/input.ts';

export default function loop(input: CommandInput): Promise<number> {
  const { promptFile, fresh } = input.options;
  const inputs = { label: 'prompt', files: { '--prompt-file': promptFile } };
  return invokeWithText(input, inputs, (invocation, cwd, prompt) => {
    if (prompt) return runLoop(invocation, { cwd, prompt, fresh: fresh === true });
    throw new UsageError(
      'No prompt was given.',
      'Give it as text, as @file, or as - for stdin. To go on with a loop, run `angry-ralph resume`.',
    );
  });
}
