import type { Location } from '../../system/git/locate.ts';
import type { CommandInput } from '../input.ts';

/** One of the plugin's commands, as a user typed it in a conversation. */
export interface SlashCall extends Pick<CommandInput, 'flagsOf'> {
  name: string;
  typed: string;
  session: string;
  transcript?: string;
  cwd: string;
  location: Location;
}
