import { join } from 'node:path';
import { z } from 'zod';
import { exists } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import { listFolder, readJson, writeAtomically, writeJson } from '../../system/files.ts';
import type { Git } from '../../system/git/git.ts';
import { diffText } from '../../system/git/trees.ts';
import type { Mask } from '../../system/secrets.ts';
import type { Agent, Outcome } from '../port.ts';
import type { Team } from '../team.ts';
import { callName } from './store.ts';
import { bareOutcomeSchema, type StoredCall } from './stored-call.ts';
import { endOfLongLimit } from './unavailable.ts';

const RECORDING_VERSION = 1;
const SHORT_LIMIT_MS = 60_000;
const MANIFEST = 'recording.json';

const manifestSchema = z.object({
  version: z.number(),
  builder: z.string(),
  reviewers: z.array(z.string()),
  steps: z.record(z.string(), z.string()),
  fallback: z.array(z.string()),
  // This decides which calls are made. Older recordings lack it, and were all thorough.
  thorough: z.boolean().default(true),
});

export function startRecording(folder: string, { builder, reviewers, steps, fallback }: Team, thorough: boolean): void {
  writeJson(join(folder, MANIFEST), { version: RECORDING_VERSION, builder, reviewers, steps, fallback, thorough });
}

/** A call is `<name>.json` with its outcome, and `<name>.patch` where it changed files. */
export async function recordCall(folder: string, call: StoredCall, git: Git, mask: Mask): Promise<void> {
  const base = join(folder, callName(call));
  if (call.before && call.after && call.before !== call.after) {
    // Latin-1 keeps every byte of a file that is not UTF-8.
    const patch = (await diffText(git, call.before, call.after, ['--binary', '--full-index'])).toString('latin1');
    writeAtomically(`${base}.patch`, Buffer.from(mask(patch), 'latin1'));
  }
  writeJson(`${base}.json`, { ...bareOutcomeSchema.parse(call.outcome), ...(endOfLongLimit(call) && { long: true }) });
}

/** How the recording was made. No member of its team needs to be installed. */
export function readRecording(folder: string): { team: Team; thorough: boolean } {
  const stored = manifestSchema.safeParse(readJson(join(folder, MANIFEST)));
  if (!stored.success) {
    throw new UsageError(
      `${folder} is not a recording: it has no valid ${MANIFEST}.`,
      'Give --replay a folder made by --record.',
    );
  }
  const { version, thorough, ...team } = stored.data;
  if (version > RECORDING_VERSION) {
    throw new UsageError(
      `The recording ${folder} has format version ${version}, from a newer angry-ralph.`,
      'Upgrade angry-ralph.',
    );
  }
  return { team: { ...team, profiles: new Map(), absent: [] }, thorough };
}

export function hasRecorded(folder: string, step: string): boolean {
  return listFolder(folder).some((name) => name.startsWith(`${step}.`));
}

export function createReplayAgent(name: string, folder: string, git: Git): Agent {
  const remedy = 'Replay it with the same spec, flags and starting commit, or record it again.';
  return {
    name,
    async call(request): Promise<Outcome> {
      const base = join(folder, callName(request));
      const stored = bareOutcomeSchema
        .and(z.object({ long: z.boolean().optional() }))
        .safeParse(readJson(`${base}.json`));
      if (!stored.success) throw new UsageError(`The recording ${folder} has no call ${callName(request)}.`, remedy);
      if (exists(`${base}.patch`)) {
        const applied = await git.textIfOk(['apply', '--whitespace=nowarn', `${base}.patch`]);
        if (applied === undefined)
          throw new UsageError(`The recorded changes in ${base}.patch do not fit this repository.`, remedy);
      }
      const { long, ...outcome } = stored.data;
      // A reviewer was left out for a long limit, and waited for otherwise.
      return outcome.kind === 'limit' && !long ? { ...outcome, resetsAt: Date.now() + SHORT_LIMIT_MS } : outcome;
    },
  };
}
