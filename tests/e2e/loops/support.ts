import { project } from '../../support/product.ts';

export const PROMISE = '<promise>TASK_COMPLETE</promise>';
export const STATE = '.codex/ralph-loop';

/** Changes a file in every call. */
export const EDIT = { shell: 'echo "$ANGRY_RALPH_ATTEMPT" >> notes.txt' };
export const WORKING = { ...EDIT, text: 'Still at it.' };
export const PROMISING = { ...EDIT, text: `Finished.\n${PROMISE}\n` };

export const report = (status, more = {}) => ({
  reply: { status, assessment: `It is ${status}.`, evidence: ['I ran it.'], next_step: 'Go on.', ...more },
});
export const review = (decision, more = {}) => ({
  reply: { decision, assessment: `I say ${decision}.`, feedback: '', evidence: ['I read it.'], ...more },
});
export const COMPLETE = { ...EDIT, ...report('COMPLETE') };
export const IN_PROGRESS = { ...EDIT, ...report('IN_PROGRESS') };

export function looping(loop, options = {}) {
  return project({ ...options, script: { loop } });
}

export function working(work, reviews = review('SHIP'), options = {}) {
  const made = project({ ...options, script: { work, 'work-review': reviews } });
  return {
    ...made,
    work: (...args) => made.cli('work', 'Write the notes.', ...args),
    state: (name) => made.read(`${STATE}/${name}`),
  };
}
