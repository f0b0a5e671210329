import { BUG_COMMANDS, SPEC_COMMANDS } from './building.ts';
import { LOOP_COMMANDS } from './loops.ts';
import { AUDIT_COMMANDS, HOST_COMMANDS, RUN_COMMANDS, SETUP_COMMANDS } from './managing.ts';
import { MERGING_COMMANDS } from './merging.ts';
import { allFlags, isListed, nameOf, type Usage } from './usage.ts';

/** Every command, under what a user wants to do. */
export const PURPOSES = {
  'Build a spec:': SPEC_COMMANDS,
  'Make a change, or fix a bug:': BUG_COMMANDS,
  'From the commit to the merge:': MERGING_COMMANDS,
  'Work with no plan:': LOOP_COMMANDS,
  'Look after a run:': RUN_COMMANDS,
  'Check work, with no model:': AUDIT_COMMANDS,
  'Set up:': SETUP_COMMANDS,
  'For an agent that does the steps itself:': HOST_COMMANDS,
};

type Purpose = keyof typeof PURPOSES;
export type CommandName = { [Each in Purpose]: keyof (typeof PURPOSES)[Each] }[Purpose];

export const COMMANDS: Record<CommandName, Usage> = Object.assign({}, ...Object.values(PURPOSES));

/** The commands in whose help a flag stands. */
export function commandsListing(name: string): string[] {
  return Object.entries(COMMANDS)
    .filter(([, usage]) => allFlags(usage).some((flag) => nameOf(flag) === name && isListed(flag, usage)))
    .map(([command]) => command);
}
