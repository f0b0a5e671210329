import { readStatus } from '../../state/status.ts';
import { EXIT } from '../../system/errors.ts';
import { printResult } from '../../ui/result.ts';
import { describeStatus } from '../../ui/status.ts';
import { type CommandInput, placeOf } from '../input.ts';

export default function status({ options }: CommandInput): number {
  const found = readStatus(placeOf(options).location);
  printResult(options, found, describeStatus(found));
  return EXIT.done;
}
