import { join } from 'node:path';
import * as z from 'zod/mini';
import { readJson, writeJson } from '../../system/files.ts';
import { hostSession } from './host.ts';

const ownerSchema = z.object({
  session: z.string(),
  /** The run's process. Whichever session starts the next process becomes the owner. */
  pid: z.number(),
  /** How often the Stop hook has blocked the session while the run stayed at `heldAt`. */
  holds: z.optional(z.number()),
  heldAt: z.optional(z.string()),
});

/** The conversation that does a run's host steps. The Stop hook keeps it from ending early. */
type Owner = z.infer<typeof ownerSchema>;

export function readOwner(runFolder: string): Owner | undefined {
  return ownerSchema.safeParse(readJson(join(runFolder, 'owner.json'))).data;
}

export function writeOwner(runFolder: string, owner: Owner): void {
  writeJson(join(runFolder, 'owner.json'), owner, { durable: false });
}

/** Makes the session that started this process the owner, unless another has taken over since. */
export function recordOwner(runFolder: string): void {
  const session = hostSession();
  if (session && readOwner(runFolder)?.pid !== process.pid) writeOwner(runFolder, { session, pid: process.pid });
}
