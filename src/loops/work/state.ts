import type { Iterations } from '../driver.ts';
import type { FolderSnapshot } from '../folder/tracker.ts';
import type { FolderRun } from '../folder-run.ts';
import type { Source } from '../source.ts';

export interface WorkData extends Iterations {
  stateDir: string;
  objective: Required<Source>;
  acceptance: Required<Source>;
  /** Read besides the state folder's own. */
  feedbackFile?: string;
  /** The folder before the first iteration. */
  start?: FolderSnapshot;
  /** Whether any work call has changed something in scope. */
  hasChanged: boolean;
  /** These three feed the next work call, and each is bounded. */
  history: string[];
  reviewFeedback: string;
  autoFeedback: string;
}

export type WorkRun = FolderRun<WorkData>;
