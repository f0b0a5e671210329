import { EXIT } from '../../system/errors.ts';
import { printResult } from '../../ui/result.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { warnInSandbox } from '../sandbox.ts';
import { currentStatus, describeFullStatus } from '../status/current.ts';

export default async function status({ options }: CommandInput): Promise<number> {
  const { location } = resolveLocation(options);
  warnInSandbox(location);
  if (options.watch) await (await import('../status/watch.ts')).watchStatus(location, options);
  else {
    const found = await currentStatus(location, options);
    printResult(options, found, describeFullStatus(found));
  }
  return EXIT.done;
}
