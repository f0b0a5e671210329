import { main } from '../hook.ts';
import { type CommandInput, resolveLocation } from '../input.ts';

/** Reached only with flags. Without any, the hook has a quicker way in. */
export default function hook({ args: [event], options }: CommandInput): Promise<number> {
  process.chdir(resolveLocation(options).cwd);
  return main(event);
}
