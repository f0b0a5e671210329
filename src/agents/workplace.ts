import type { Git } from '../system/git/git.ts';
import type { Closing, Watched } from '../system/workspace/workspace.ts';

/** Where agents work, as far as making a call needs to know. */
export interface Workplace {
  /** Where an agent starts. */
  readonly root: string;
  /** What an agent finds in its environment here, beside ours. */
  readonly env?: NodeJS.ProcessEnv;
  /** Can read `tree`, and the trees before it. */
  readonly git: Git;
  /** What the working files held when last seen. */
  readonly tree: string;
  /** `lend` is for a host agent, which may go on while no process of ours is alive. */
  write<T>(work: () => Promise<T>, options: { lend: boolean }): Promise<Watched<T>>;
  read<T>(work: () => Promise<T>): Promise<Watched<T>>;
  close(options?: { recall?: boolean }): Promise<Closing>;
  /** These two move between trees. A place in which all work stays, finished or not, has neither. */
  show?(tree: string): Promise<void>;
  setAside?(label: string, tree: string): Promise<unknown>;
}
