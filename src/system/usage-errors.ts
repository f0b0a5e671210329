import type { Command } from 'commander';
import { UsageError } from './errors.ts';
import { didYouMean } from './suggest.ts';

/** Returns advice for a flag that a command does not have, if there is any. */
type Advise = (flag: string, command: string) => string | undefined;

const WAS_HELP = /^commander\.(help|helpDisplayed|version)$/;

/** Rewrites Commander's messages into ours. They are applied in order. */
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

/** Makes Commander throw a `UsageError` for bad usage. After printing help, it still throws its own error. */
export function throwUsageErrors(command: Command, advise?: Advise): void {
  command.configureOutput({ outputError: () => undefined }).exitOverride((error) => {
    throw WAS_HELP.test(error.code) ? error : explain(command, error.message.replace(/^error: /, ''), advise);
  });
  for (const subcommand of command.commands) throwUsageErrors(subcommand, advise);
}

function explain(command: Command, complaint: string, advise?: Advise): UsageError {
  const [, typed, choices] = /(?:value|argument) '(.*?)' is invalid.* Allowed choices are (.*)\./.exec(complaint) ?? [];
  if (typed && choices) return new UsageError(`"${typed}" is not known here.`, didYouMean(typed, choices.split(', ')));

  const [, flag] = /^unknown option '(--[\w-]+)/.exec(complaint) ?? [];
  const advice = flag && advise?.(flag, command.name());
  if (advice) return new UsageError(`${flag} is an unknown option for this command.`, advice);

  const [, meant = `See \`${pathOf(command)} --help\`.`] = /\n\((Did you mean .*)\)$/.exec(complaint) ?? [];
  const message = REWORDINGS.reduce((text, [theirs, ours]) => text.replace(theirs, ours), complaint);
  return new UsageError(message, meant);
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}
