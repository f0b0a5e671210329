import type { Flag, OptionGroup } from '../options.ts';

/** What a command takes, and what its help says. Plain data, so that every start may load all of it. */
export interface Usage {
  /** Short enough for one line in the list of commands. */
  summary: string;
  /** Each such as `<id>` or `[text...]`. */
  args?: [usage: string, help: string, choices?: string[]][];
  /** The arguments as they are shown, where the parser's own form would mislead. */
  synopsis?: string;
  flags?: Flag[];
  groups?: OptionGroup[];
  /** Flags that mean nothing to it. They are accepted, since scripts pass the same ones to several commands. */
  unlisted?: string[];
  /** Its own help for a flag that it shares with others. */
  reworded?: Record<string, string>;
}

export function allFlags({ flags = [], groups = [] }: Usage): Flag[] {
  return [...flags, ...groups.flatMap(([, grouped]) => grouped)];
}

/** Such as `--jobs`. */
export function nameOf([shown]: Flag): string {
  return shown.split(' ')[0] ?? '';
}

export function isListed(flag: Flag, { unlisted = [] }: Usage): boolean {
  return !unlisted.includes(nameOf(flag).replace(/^--no-/, '--'));
}
