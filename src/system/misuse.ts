import type { Command } from 'commander';
import { UsageError } from './errors.ts';
import { didYouMean } from './suggest.ts';

/** The commands that a flag goes with. */
type Owners = (flag: string) => string[];

const WAS_HELP = /^commander\.(help|helpDisplayed|version)$/;

/** From the parser's words to ours, in order. */
const REWORDINGS: [RegExp, string][] = [
  [/^unknown option '([^=']*).*/s, '$1 is an unknown option.'],
  [/^unknown command '(.*?)'.*/s, '"$1" is an unknown command.'],
  [/^missing required argument '(.*)'/, 'No $1 was given.'],
  [/^too many arguments/, 'There are too many arguments'],
  [/option '(?:-\w, )?([\w-]+).*?'/g, '$1'],
  [/ argument missing$/, ' needs a value.'],
  [/ argument '.*' is invalid\. It/s, ''],
  [/\.?$/, '.'],
];

/** Has the parser throw what it finds wrong as any other refusal. After help it still throws its own error. */
export function refuseMisuse(command: Command, ownersOf: Owners = () => []): void {
  command.configureOutput({ outputError: () => undefined }).exitOverride((error) => {
    throw WAS_HELP.test(error.code) ? error : explain(command, error.message.replace(/^error: /, ''), ownersOf);
  });
  for (const subcommand of command.commands) refuseMisuse(subcommand, ownersOf);
}

function explain(command: Command, complaint: string, ownersOf: Owners): UsageError {
  const [, typed, choices] = /(?:value|argument) '(.*?)' is invalid.* Allowed choices are (.*)\./.exec(complaint) ?? [];
  if (typed && choices) return new UsageError(`"${typed}" is not known here.`, didYouMean(typed, choices.split(', ')));

  const [, flag] = /^unknown option '(--[\w-]+)/.exec(complaint) ?? [];
  const owners = flag ? ownersOf(flag) : [];
  if (owners.length > 0)
    return new UsageError(`${flag} is an unknown option for this command.`, `It goes with: ${owners.join(', ')}.`);

  const [, meant = `See \`${pathOf(command)} --help\`.`] = /\n\((Did you mean .*)\)$/.exec(complaint) ?? [];
  const message = REWORDINGS.reduce((text, [theirs, ours]) => text.replace(theirs, ours), complaint);
  return new UsageError(message, meant);
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}
