import { posix } from 'node:path';
import picomatch from 'picomatch';
import { namesDependencies } from '../system/paths.ts';
import type { Section } from './plan.ts';

type Task = Pick<Section, 'name' | 'kind' | 'size' | 'depends_on' | 'files'>;

export interface ScheduleState {
  landed: ReadonlySet<string>;
  /** Tried, and not landed. */
  abandoned: ReadonlySet<string>;
  running: ReadonlySet<string>;
}

const MIGRATIONS = /^(.*\/)?(migrations?|migrate|alembic\/versions)(?=\/|$)/i;

/** What a call of middling length writes. */
const LINES_A_CALL = 100;

/** A chore has no red call. */
export function callCountOf({ kind }: Pick<Task, 'kind'>): number {
  return kind === 'chore' ? 2 : 3;
}

/** In calls of middling length: by its size where the plan gives one, and else by its calls. */
function durationOf(task: Task): number {
  return task.size ? task.size / LINES_A_CALL : callCountOf(task);
}

/** Those with the longest chain of work behind them first, since that chain decides when the run ends. */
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

/** What may start now, in the plan's order. `abandoned` names what has been tried and has not landed. */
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

/** The first of `tasks` whose dependencies have landed, and that keeps clear of those that are running. */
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
  const [landed, abandoned, endings] = [new Set<string>(), new Set<string>(), new Map<string, number>()];
  for (let now = 0; ; ) {
    const next = endings.size < jobs && nextToStart(ordered, { landed, abandoned, running: new Set(endings.keys()) });
    if (next) endings.set(next.name, now + durationOf(next));
    else if (endings.size === 0) return now / tasks.reduce((sum, task) => sum + durationOf(task), 0);
    else {
      now = Math.min(...endings.values());
      for (const [name, ending] of endings) if (ending === now && endings.delete(name)) landed.add(name);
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
