import { EXIT } from '../../system/errors.ts';
import { printResult } from '../../ui/result.ts';
import { describeStatus } from '../../ui/status.ts';
import { currentStatus } from '../current-status.ts';
import { type CommandInput, placeOf } from '../input.ts';
import { warnInSandbox } from '../sandbox.ts';

export default async function status({ options }: CommandInput): Promise<number> {
  const { location } = placeOf(options);
  warnInSandbox(location);
  if (options.watch) await (await import('../watch-status.ts')).watchStatus(location, options);
  else {
    const found = currentStatus(location);
    printResult(options, found, describeStatus(found));
  }
  return EXIT.done;
}
