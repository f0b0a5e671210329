import type { Listener } from '../../../../src/state/events.ts';
import { printable } from '../../../../src/system/text.ts';
import { describeEvent } from '../../../../src/ui/log-line.ts';

export function log(text: string): void {
  const time = new Date().toTimeString().slice(0, 8);
  process.stderr.write(`${time} ${printable(text)}\n`);
}

export const logEvent: Listener = (event) => {
  const text = describeEvent(event);
  if (text) log(text);
};
