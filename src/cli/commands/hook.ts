import { main } from '../hook.ts';
import { type CommandInput, resolveLocation } from '../input.ts';

/** Only used when flags are given. Otherwise `bin.ts` loads the hook directly. */
export default function hook({ args: [event], options }: CommandInput): Promise<number> {
  process.chdir(resolveLocation(options).cwd);
  return main(event);
}
