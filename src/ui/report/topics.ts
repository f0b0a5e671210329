export type Weight = 'blocks' | 'look' | 'know';

const topic = (weight: Weight, title: string, one: string, many = `${one}s`) => ({ weight, title, one, many });

/** The report's topics in the order shown, each with the singular and plural for counting it. */
export const TOPICS = {
  questions: topic('blocks', 'Waiting for your answer', 'open question'),
  stopped: topic('blocks', 'Stopped sections', 'stopped section'),
  lost: topic('blocks', 'No longer on the branch', 'lost commit'),
  critical: topic('blocks', 'Critical findings, open', 'critical finding'),
  takenOut: topic('look', 'Taken out with undo', 'section that was taken out', 'sections that were taken out'),
  unfinished: topic('look', 'Runs that did not finish', 'unfinished run'),
  edited: topic('look', 'Changed since the run', 'edit that is not built', 'edits that are not built'),
  unbuilt: topic('look', 'Changed, and judged to need no work', 'change with no work', 'changes with no work'),
  open: topic('look', 'Open findings', 'open finding'),
  overruled: topic('look', 'Overruled findings', 'overruled finding'),
  console: topic('look', "Errors in the browser's console", 'console error'),
  forAPerson: topic('look', 'Only a person can check', 'check by hand', 'checks by hand'),
  untraced: topic('look', 'Open in the spec, and not found in the plan', 'unplanned item'),
  deferred: topic('look', 'Deferred by the planner', 'deferred item'),
  leftovers: topic('look', 'Removed from the plan after landing', 'removed section'),
  assumed: topic('look', 'Assumed for you', 'assumption'),
  waived: topic('look', 'Waived by your configuration', 'waiver'),
  departures: topic(
    'look',
    'Differences from older tests or the plan',
    'difference from older tests or the plan',
    'differences from older tests or the plan',
  ),
  doubts: topic('look', 'Doubts that nobody has cleared', 'doubt'),
  flaky: topic('look', 'Flaky tests', 'flaky test'),
  rewritten: topic('look', 'Commits rewritten since they were judged', 'rewritten commit'),
  foreign: topic('look', 'Commits that the run did not make', 'unjudged commit'),
  undone: topic('look', 'Changes that were undone', 'undone change'),
  gaps: topic('look', 'Weaker evidence', 'gap in the evidence', 'gaps in the evidence'),
  runs: topic('know', 'Runs on this branch', 'run'),
  checkout: topic('know', 'Your checkout needs', 'step to take in your checkout', 'steps to take in your checkout'),
  unconfined: topic('know', 'No sandbox', 'run without a sandbox', 'runs without a sandbox'),
  exempt: topic('know', 'Not asked for now, by the spec', 'item that is not asked for', 'items that are not asked for'),
  setAside: topic('know', 'Set aside', 'item that was set aside', 'items that were set aside'),
  planned: topic('know', 'Assumed by the planner', 'assumption by the planner', 'assumptions by the planner'),
  disputed: topic('know', 'Disputed tests', 'disputed test'),
  routine: topic('know', 'Routine remarks of the gates', 'routine remark'),
  causes: topic('know', 'Causes considered', 'cause'),
  dismissed: topic('know', 'Findings that the builder dismissed', 'dismissed finding'),
  amendments: topic('know', 'Amendments', 'amendment'),
  answers: topic('know', 'Your answers', 'answer'),
  notes: topic('know', 'Your notes', 'note'),
};

export type Topic = keyof typeof TOPICS;
