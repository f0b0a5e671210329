import { randomUUID } from 'node:crypto';
import type { BuildState } from '../../../../src/build/state.ts';
import type { Task } from '../../../../src/runs/task.ts';
import type { Assignment } from '../../../../src/state/record.ts';
import { hashOf } from '../../../../src/system/hash.ts';
import { treesOfCheckpoint } from '../payloads.ts';

/** Reuses the workflow of a killed run, unless the build's state has changed since. */
export function assignmentFor(task: Task, section: string): Assignment {
  const { record } = task.run.session;
  const stateHash = hashState(task.state);
  const earlier = record.assignments?.[section];
  if (earlier?.stateHash === stateHash) return earlier;
  // An outdated workflow closes by itself, because nobody approves its next call.
  return { workflow: `${record.id}/${section}/${randomUUID().slice(0, 8)}`, seen: 0, stateHash };
}

/** Saves a worker's state and counts its message as seen in one write, so that a resumed run applies it only once. */
export async function saveWorkerState(task: Task, assignment: Assignment, sent: BuildState): Promise<void> {
  // A worker may not change what the work is based on, or whether it is being committed.
  const { baseCommit, base, isCommitting } = task.state;
  const state = { ...sent, baseCommit, base, isCommitting };
  await task.options.workspace.options.pins.add(...treesOfCheckpoint({ state, calls: [] }));
  task.options.holder.build = state;
  assignment.stateHash = hashState(state);
  assignment.seen += 1;
  task.run.session.save();
}

function hashState(state: BuildState): string {
  return hashOf(JSON.stringify(state));
}
