import type { Git } from '../system/git/git.ts';
import type { Exec } from '../workspace/sandbox/index.ts';
import type { StepResult, Writer } from '../workspace/workspace.ts';

/** What a call needs from the place where agents work, which is a private workspace or a loop's folder. */
export interface AgentWorkspace {
  /** Where an agent starts. */
  readonly root: string;
  /** Variables that are added to an agent's environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** Can read `tree`, and the trees before it. */
  readonly git: Git;
  /** What the working files held when last seen. */
  readonly tree: string;
  readonly exec: Exec;
  write<T>(work: () => Promise<T>, writer: Writer): Promise<StepResult<T>>;
  read<T>(work: () => Promise<T>): Promise<StepResult<T>>;
  /** A loop keeps all work, finished or not, and has neither of these. */
  restore?(tree: string): Promise<void>;
  save?(label: string): Promise<string>;
}
