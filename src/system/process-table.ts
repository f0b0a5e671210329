import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { codeOf } from './errors.ts';

/** A pid can be reused, but together with a start time it identifies one process. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

interface ProcessEntry extends ProcessIdentity {
  group: number;
}

const HAS_PROCFS = process.platform === 'linux';
/** Used as the start time where `ps` cannot run, as inside a macOS sandbox. */
const UNKNOWN_START = '0';
let canList: boolean | undefined;
let self: ProcessIdentity | undefined;

export function identify(pid: number): ProcessIdentity | undefined {
  if (!canListProcesses()) return pidExists(pid) ? { pid, started: UNKNOWN_START } : undefined;
  const entry = HAS_PROCFS ? fromProcfs(pid) : fromPs(['-p', String(pid)])[0];
  return entry && { pid, started: entry.started };
}

export function identifySelf(): ProcessIdentity {
  self ??= identify(process.pid) ?? { pid: process.pid, started: UNKNOWN_START };
  return self;
}

/** Returns true if the pid exists and a start time is unknown, so that a lock is not broken by mistake. */
export function isAlive({ pid, started }: ProcessIdentity): boolean {
  const found = identify(pid);
  return found !== undefined && (found.started === started || [found.started, started].includes(UNKNOWN_START));
}

/** Returns false if the start time is unknown, since an old pid may now belong to another process. */
export function isSurelyAlive({ pid, started }: ProcessIdentity): boolean {
  return started !== UNKNOWN_START && identify(pid)?.started === started;
}

/** Zombies are left out: in a container with no init they stay in their group for ever. */
export function groupIsAlive(group: number): boolean {
  try {
    process.kill(-group, 0);
  } catch {
    return false;
  }
  return !canListProcesses() || allProcesses().some((entry) => entry.group === group);
}

/** Finds the processes outside `group` that inherited `tag` in their environment and started after `since`. */
export function findTaggedProcesses(tag: string, since: string, group: number | undefined): number[] {
  if (!canListProcesses()) return [];
  const outsiders = allProcesses().filter((entry) => entry.group !== group && entry.pid !== process.pid);
  if (HAS_PROCFS) {
    const younger = outsiders.filter(({ started }) => Number(started) >= Number(since));
    return younger.filter(({ pid }) => readProcfs(pid, 'environ')?.includes(tag)).map(({ pid }) => pid);
  }
  const tagged = ps(['-A', '-E', '-ww', '-o', 'pid=,command=']).filter((line) => line.includes(tag));
  return tagged.map((line) => Number.parseInt(line, 10)).filter((pid) => outsiders.some((entry) => entry.pid === pid));
}

function canListProcesses(): boolean {
  canList ??= HAS_PROCFS || fromPs(['-p', String(process.pid)]).length > 0;
  return canList;
}

function pidExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function allProcesses(): ProcessEntry[] {
  if (!HAS_PROCFS) return fromPs(['-A']);
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => fromProcfs(Number(name)) ?? []);
}

function fromProcfs(pid: number): ProcessEntry | undefined {
  const stat = readProcfs(pid, 'stat');
  // The command's name comes first, in parentheses, and may hold spaces.
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields || fields[0] === 'Z') return undefined;
  return { pid, group: Number(fields[2]), started: fields[19] ?? '' };
}

function readProcfs(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return undefined;
  }
}

function fromPs(selection: string[]): ProcessEntry[] {
  return ps([...selection, '-o', 'pid=,pgid=,state=,lstart=']).flatMap((line) => {
    const [pid, group, state, ...started] = line.trim().split(/\s+/);
    return state && !state.startsWith('Z')
      ? { pid: Number(pid), group: Number(group), started: started.join(' ') }
      : [];
  });
}

function ps(args: string[]): string[] {
  try {
    const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
    return execFileSync('ps', args, { encoding: 'utf8', env, maxBuffer: 1 << 26, stdio: 'pipe' }).split('\n');
  } catch {
    return [];
  }
}
