import { suggest } from '../system/suggest.ts';
import { SPEC_COMMANDS } from './usage/building.ts';
import { COMMANDS, commandsListing } from './usage/index.ts';

export const COMMAND_NAMES = [...Object.keys(COMMANDS), 'help'];

/** Other tools' names for our commands, which edit distance would not find. */
const SYNONYMS = new Map([
  ['stop', 'cancel'],
  ['plan', 'architect'],
  ['version', '--version'],
]);

export function suggestCommand(typed: string): string | undefined {
  const meant = SYNONYMS.get(typed) ?? suggest(typed, COMMAND_NAMES);
  return meant && `Did you mean ${meant}?`;
}

/** Advice for a flag that this command does not have. */
export function adviseOnFlag(flag: string, command: string): string | undefined {
  if (flag === '--dry-run' && command in SPEC_COMMANDS)
    return 'To plan and build nothing, run `angry-ralph architect <spec>`.';
  const owners = commandsListing(flag);
  if (owners.length === 0) return undefined;
  const otherwise = flag === '--model' ? ' Otherwise set agents.<name>.model in angry-ralph.yaml.' : '';
  return `It goes with: ${owners.join(', ')}.${otherwise}`;
}
