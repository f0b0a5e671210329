import type { ReplyOf } from '../../agents/replies/index.ts';
import type { FolderData, FolderRun } from '../folder-run.ts';

export const STAGES = ['plan', 'draft', 'critique', 'final'] as const;
export type Stage = (typeof STAGES)[number];

export interface ImproverData extends FolderData {
  idea: string;
  /** How many of the stages are done. */
  finished: number;
  /** The person has yet to see the last stage's result. */
  isUnseen: boolean;
  /** What they said at the pauses. */
  remarks: string[];
  name: string;
  /** As last written or read, in case a file is deleted. */
  plan: string;
  draft: string;
  final?: ReplyOf<'prompt-final'>;
}

export type ImproverRun = FolderRun<ImproverData>;
