import { posix } from 'node:path';
import picomatch from 'picomatch';
import { namesDependencies } from '../system/paths.ts';
import type { Section } from './plan.ts';

type Task = Pick<Section, 'name' | 'kind' | 'size' | 'depends_on' | 'files'>;

export interface ScheduleState {
  landed: ReadonlySet<string>;
  /** Sections that failed, are blocked or were skipped. */
  abandoned: ReadonlySet<string>;
  running: ReadonlySet<string>;
}

const MIGRATIONS = /^(.*\/)?(migrations?|migrate|alembic\/versions)(?=\/|$)/i;

/** The lines that an average call writes. */
const LINES_PER_CALL = 100;

/** A chore has no red call. */
export function callCountOf({ kind }: Pick<Task, 'kind'>): number {
  return kind === 'chore' ? 2 : 3;
}

/** Estimates the duration in average calls: from the size if the plan has one, and otherwise from the kind. */
function durationOf(task: Task): number {
  return task.size ? task.size / LINES_PER_CALL : callCountOf(task);
}

/** Sorts by the longest chain of dependent work, since that chain decides when the run ends. */
export function byLongestChain<T extends Task>(tasks: readonly T[]): T[] {
  const dependents = new Map(tasks.map(({ name }): [string, T[]] => [name, []]));
  for (const task of tasks) for (const name of task.depends_on) dependents.get(name)?.push(task);
  const chains = new Map<T, number>();
  const chainOf = (task: T): number => {
    const known = chains.get(task) ?? durationOf(task) + Math.max(0, ...(dependents.get(task.name) ?? []).map(chainOf));
    chains.set(task, known);
    return known;
  };
  return tasks.toSorted((a, b) => chainOf(b) - chainOf(a));
}

/** Returns the tasks that may start now, in the plan's order. */
export function readyToStart<T extends Pick<Task, 'name' | 'depends_on'>>(
  tasks: readonly T[],
  landed: ReadonlySet<string>,
  abandoned: ReadonlySet<string>,
): T[] {
  return tasks.filter(
    ({ name, depends_on }) =>
      !landed.has(name) && !abandoned.has(name) && depends_on.every((other) => landed.has(other)),
  );
}

/** Returns the first task whose dependencies have landed, and whose files do not overlap with a running task's. */
export function nextToStart<T extends Task>(
  tasks: readonly T[],
  { landed, abandoned, running }: ScheduleState,
): T | undefined {
  const busy = tasks.filter(({ name }) => running.has(name));
  return readyToStart(tasks, landed, abandoned).find(
    (task) => !busy.some((other) => other === task || clash(task, other)),
  );
}

/** How long the tasks take with this many jobs, as a share of the time that they take with one. */
export function shareOfSerialTime(tasks: readonly Task[], jobs: number): number {
  const ordered = byLongestChain(tasks);
  const landed = new Set<string>();
  const endTimes = new Map<string, number>();
  let now = 0;
  for (;;) {
    const state = { landed, abandoned: new Set<string>(), running: new Set(endTimes.keys()) };
    const next = endTimes.size < jobs ? nextToStart(ordered, state) : undefined;
    if (next) {
      endTimes.set(next.name, now + durationOf(next));
      continue;
    }
    if (endTimes.size === 0) return now / tasks.reduce((sum, task) => sum + durationOf(task), 0);
    now = Math.min(...endTimes.values());
    for (const [name, endTime] of endTimes) {
      if (endTime !== now) continue;
      endTimes.delete(name);
      landed.add(name);
    }
  }
}

function clash(a: Task, b: Task): boolean {
  const overlaps = (outer: string, inner: string) =>
    inner === outer || inner.startsWith(`${outer}/`) || (outer.includes('*') && picomatch.isMatch(inner, outer));
  const theirs = claimsOf(b);
  return claimsOf(a).some((mine) => theirs.some((other) => overlaps(mine, other) || overlaps(other, mine)));
}

/** Migrations are numbered in order, so one claims its whole folder. Manifests and lock files merge well enough. */
function claimsOf({ files }: Task): string[] {
  return files
    .map((file) => posix.normalize(file).replace(/\/$/, ''))
    .filter((file) => !namesDependencies(file))
    .map((file) => MIGRATIONS.exec(file)?.[0] ?? file);
}
