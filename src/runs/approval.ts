import { join } from 'node:path';
import { type Stop, UsageError } from '../system/errors.ts';
import type { Run } from './run.ts';

/** A document of ours that a person may edit before the run acts on it. */
interface Draft {
  file: string;
  question: string;
  detail(): string;
  labels: { approve: string; edit: string };
  /** Applies the user's edits. A UsageError sends them back to the file. */
  adopt(): void;
  /** How the run ends if they stop here. */
  waiting: Stop;
}

/** Waits until the user approves the draft. Returns at once without a terminal. */
export async function askForApproval(
  { questions, session }: Pick<Run, 'questions' | 'session'>,
  draft: Draft,
): Promise<void> {
  const { person } = questions;
  while (person) {
    const choice = await questions.choose('approval', {
      question: draft.question,
      detail: draft.detail(),
      options: { ...draft.labels, stop: 'Stop here for now' },
      auto: 'approve',
    });
    if (choice === 'stop') throw draft.waiting;
    if (choice === 'edit') await person.edit(join(session.location.root, draft.file));
    try {
      draft.adopt();
      if (choice === 'approve') return;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      person.show(error.message);
    }
  }
}
