import { GLOBAL_FLAGS } from './options.ts';
import { COMMANDS } from './usage/index.ts';
import { allFlags } from './usage/usage.ts';

/** Flags may stand before the command. The parser would give them to `run`, and take the command for its spec. */
export function commandFirst(args: readonly string[]): string[] {
  for (let index = 0; index < args.length && args[index] !== '--'; index++) {
    const word = args[index] ?? '';
    if (Object.hasOwn(COMMANDS, word)) return [word, ...args.slice(0, index), ...args.slice(index + 1)];
    if (!word.startsWith('-')) break;
    if (takesValue(word)) index += 1;
  }
  return [...args];
}

function takesValue(flag: string): boolean {
  const flags = [...GLOBAL_FLAGS, ...Object.values(COMMANDS).flatMap(allFlags)];
  return flags.some(([shown]) => shown.startsWith(`${flag} <`));
}
