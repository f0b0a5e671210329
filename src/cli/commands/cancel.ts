import { cancelRun } from '../../runs/cancel.ts';
import { EXIT } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';
import { printResult } from '../../ui/result.ts';
import { type CommandInput, placeOf } from '../input.ts';

export default async function cancel({ options }: CommandInput): Promise<number> {
  const cancelled = await cancelRun(placeOf(options).location, (message) =>
    process.stderr.write(`${printable(message)}\n`),
  );
  const text = cancelled
    ? 'Cancelled. The plan and the commits are kept; go on with `angry-ralph resume`.'
    : 'Nothing is running here.';
  printResult(options, { cancelled }, text);
  return EXIT.done;
}
