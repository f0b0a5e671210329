import { randomUUID } from 'node:crypto';
import { pause } from './clock.ts';
import { findTaggedProcesses, groupIsAlive, identify, type ProcessIdentity } from './process-table.ts';

const KILL_GRACE_MS = 5000;
const TAGS_VARIABLE = 'ANGRY_RALPH_PROCESS_TAGS';
/** One tag for all git plumbing calls. They are too brief to track one by one, but may still outlive us. */
export const PLUMBING_TAG = randomUUID();

/** A child that leads a process group, and everything that it started. */
export interface ProcessTree {
  /** Unknown until the child has started. */
  leader?: ProcessIdentity;
  /** No process in the tree started before this time. */
  since: string;
  /** Inherited through the environment. Agent CLIs start each shell command in a new session, outside the group. */
  tag?: string;
  /** The leader is a sandbox. Ending it first would kill the other processes before they could clean up. */
  isWrapped?: boolean;
}

/**
 * Returns the variable that adds `tag` to the inherited tags, so that an outer run still finds what an inner one
 * starts.
 */
export function tagged(env: NodeJS.ProcessEnv, tag: string): NodeJS.ProcessEnv {
  return { [TAGS_VARIABLE]: `${env[TAGS_VARIABLE] ?? ''} ${tag}`.trim() };
}

/** Sends `signal` to the whole tree, then SIGKILL after the grace period. Returns whether anything was alive. */
export async function endTree(tree: ProcessTree, signal: NodeJS.Signals = 'SIGTERM'): Promise<boolean> {
  if (!signalTree(tree, signal)) return false;
  const killAt = Date.now() + KILL_GRACE_MS;
  const giveUpAt = killAt + KILL_GRACE_MS;
  for (let wait = 5; survivors(tree).length > 0 && Date.now() < giveUpAt; wait = Math.min(wait * 2, 100)) {
    if (Date.now() >= killAt) signalTree(tree, 'SIGKILL');
    await pause(wait);
  }
  return true;
}

function signalTree(tree: ProcessTree, signal: NodeJS.Signals): boolean {
  const all = survivors(tree);
  const inner = all.filter((target) => target > 0);
  const targets = tree.isWrapped && signal !== 'SIGKILL' && inner.length > 1 ? inner : all;
  for (const target of targets) {
    try {
      process.kill(target, signal);
    } catch {
      // It ended after it was listed.
    }
  }
  return targets.length > 0;
}

/** Returns the live processes as arguments for `kill`, where a negative number is a process group. */
function survivors({ leader, since, tag }: ProcessTree): number[] {
  const holder = leader && identify(leader.pid);
  const pidWasReused = holder !== undefined && holder.started !== leader?.started;
  const group = leader && !pidWasReused && groupIsAlive(leader.pid) ? [-leader.pid] : [];
  return [...group, ...(tag ? findTaggedProcesses(tag, leader?.started ?? since, leader?.pid) : [])];
}
