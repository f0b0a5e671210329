import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readSpec } from '../../../plan/specs/read.ts';
import { sourcesOf } from '../../../plan/specs/spec.ts';
import { exists } from '../../../system/entries.ts';
import { UsageError } from '../../../system/errors.ts';
import { PLAN_FILE, parsePlanFile, readPlanText } from '../documents/plan-file.ts';
import { storedSpec } from '../documents/stored-spec.ts';
import { planOf, type Stored } from '../state.ts';
import { differsFrom } from './changes.ts';

/** The names of the spec and the plan, if they were edited after the run stopped. Changes nothing. */
export function listUnseenEdits(root: string, stored: Stored): string[] {
  const { data } = stored.session;
  const kept = storedSpec(stored);
  const specDiffers = () => kept.length > 0 && differsFrom(stored, kept, readSpec(root, sourcesOf(kept), kept));
  const planDiffers = () =>
    exists(join(root, PLAN_FILE)) && !isDeepStrictEqual(parsePlanFile(readPlanText(root)), planOf(stored));
  return [
    ...(differsOrIsBroken(specDiffers) ? [data.specFile] : []),
    ...(data.plan && differsOrIsBroken(planDiffers) ? [PLAN_FILE] : []),
  ];
}

function differsOrIsBroken(differs: () => boolean): boolean {
  try {
    return differs();
  } catch (error) {
    if (error instanceof UsageError) return true;
    throw error;
  }
}
