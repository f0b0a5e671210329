import type { Command } from 'commander';

/** Flags may stand before the command. The parser would give them to `run`, and take the command for its spec. */
export function commandFirst(program: Command, args: readonly string[]): string[] {
  const options = [program, ...program.commands].flatMap((command) => command.options);
  const takesValue = (word: string) => options.some(({ long, required }) => required && long === word);
  for (let index = 0; index < args.length && args[index] !== '--'; index++) {
    const word = args[index] ?? '';
    if (takesValue(word)) index += 1;
    else if (program.commands.some((command) => command.name() === word))
      return [word, ...args.slice(0, index), ...args.slice(index + 1)];
    else if (!word.startsWith('-')) break;
  }
  return [...args];
}
