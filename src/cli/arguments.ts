import type { Command } from 'commander';
import { didYouMean } from '../system/suggest.ts';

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

/** The parser's own complaint, unless we know better what was meant. */
export function explainMisuse(program: Command, complaint: string): string {
  const [, typed, choices] = /value '(.*)' is invalid for argument .* Allowed choices are (.*)\./.exec(complaint) ?? [];
  if (typed && choices) return `error: "${typed}" is not known here.\n${didYouMean(typed, choices.split(', '))}\n`;

  const [, flag] = /unknown option '(--[\w-]+)/.exec(complaint) ?? [];
  const owners = program.commands.filter(({ options }) => flag && options.some(({ long }) => long === flag));
  if (owners.length === 0) return complaint;
  const names = owners.map((command) => command.name()).join(', ');
  return `error: ${flag} is an unknown option for this command.\nIt goes with: ${names}.\n`;
}
