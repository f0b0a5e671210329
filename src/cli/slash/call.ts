import type { Location } from '../../system/git/locate.ts';

/** One of the plugin's commands, as a user typed it in a conversation. */
export interface SlashCall {
  name: string;
  typed: string;
  session: string;
  transcript?: string;
  cwd: string;
  location: Location;
}
