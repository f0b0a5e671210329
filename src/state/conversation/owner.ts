import { join } from 'node:path';
import { readJson, writeJson } from '../../system/files.ts';
import { hasShape, isNumber, isText, orAbsent } from '../../system/shape.ts';
import { hostSession } from './host.ts';

/** The conversation that does a run's host steps, and that the Stop hook therefore holds. */
interface Owner {
  session: string;
  /** The engine that it serves. Whoever starts the next one owns that. */
  pid: number;
  /** How often it has been held while the run stood at `heldAt`. */
  holds?: number;
  heldAt?: string;
}

const isOwner = hasShape<Owner>({
  session: isText,
  pid: isNumber,
  holds: orAbsent(isNumber),
  heldAt: orAbsent(isText),
});

export function readOwner(runFolder: string): Owner | undefined {
  const stored = readJson(join(runFolder, 'owner.json'));
  return isOwner(stored) ? stored : undefined;
}

export function writeOwner(runFolder: string, owner: Owner): void {
  writeJson(join(runFolder, 'owner.json'), owner, { durable: false });
}

/** In the engine: it belongs to the session that started it, unless another has taken it over since. */
export function recordOwner(runFolder: string): void {
  const session = hostSession();
  if (session && readOwner(runFolder)?.pid !== process.pid) writeOwner(runFolder, { session, pid: process.pid });
}
