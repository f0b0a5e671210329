import { join } from 'node:path';
import { z } from 'zod';
import type { Plan } from '../../plan/plan.ts';
import { newRecord, type RunRecord, refuseNewerVersion } from '../../state/record.ts';
import { PIPELINE_FILE } from '../../state/store.ts';
import { decodeText } from '../../system/decode.ts';
import { UsageError } from '../../system/errors.ts';
import { isObject, parseJson, readIfPresent } from '../../system/files.ts';
import { PLAN_FILE, parsePlanFile, readPlanText, usePlan } from './plan-file.ts';
import { newPipelineData, PHASES, type Pipeline, type PipelineData } from './state.ts';

/** Going on from `pipeline.json` and the plan where there is no record: it was lost, or the original plugin left the run. */

const leftoverSchema = z.object({
  version: z.number().optional(),
  run_id: z
    .string()
    .regex(/^[\w-]+$/)
    .optional(),
  spec_file: z.string().catch(''),
  mode: z.string().catch(''),
  current_phase: z.string().catch(''),
  completed_sections: z.array(z.coerce.string()).catch([]),
});

export type Leftover = z.output<typeof leftoverSchema>;

export interface Salvage {
  leftover: Leftover;
  plan: Plan;
  planText: string;
}

/** All that a run without a record may have left, for the archive. */
export const LEFTOVER_PATHS = [
  ...[PIPELINE_FILE, '.ralph-state/loop.md', '.ralph-state/events.jsonl'],
  ...['architect', 'review', 'execute'].map((marker) => `.ralph-state/phases/${marker}.done`),
  ...['interview', 'spec', 'plan'].map((name) => `.planning/angry-ralph-${name}.md`),
  ...['.planning/sections', '.planning/reviews'],
];

/** Undefined where there is no such file, and `unreadable` where it says nothing. */
export function readLeftover(root: string): Leftover | 'unreadable' | undefined {
  const text = readIfPresent(join(root, PIPELINE_FILE));
  if (text === undefined) return undefined;
  const stored = parseJson(decodeText(Buffer.from(text)) ?? '');
  refuseNewerVersion(PIPELINE_FILE, isObject(stored) ? stored.version : undefined);
  return leftoverSchema.safeParse(stored).data ?? 'unreadable';
}

/** Gives the reason instead, where the plan cannot be read. */
export function prepareSalvage(root: string, leftover: Leftover): Salvage | string {
  try {
    const planText = readPlanText(root);
    const plan = parsePlanFile(planText);
    const hasContracts = plan.sections.some(({ contracts }) => contracts.length > 0);
    return hasContracts || leftover.version ? { leftover, plan, planText } : `${PLAN_FILE} has no test contracts.`;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}

export function salvagedRecord({ leftover }: Salvage, specFile: string): RunRecord<PipelineData> {
  const isReviewed = ['split', 'execute', 'final_review', 'complete'].includes(leftover.current_phase);
  const phase = isReviewed ? 'split' : 'review';
  const record = newRecord('pipeline', newPipelineData(specFile));
  Object.assign(record.data, { phase, completedPhases: PHASES.slice(0, PHASES.indexOf(phase)) });
  return { ...record, id: leftover.run_id ?? record.id, flags: leftover.mode === 'auto' ? { auto: true } : {} };
}

export async function finishSalvage(pipeline: Pipeline, { leftover, plan, planText }: Salvage): Promise<void> {
  const { session, workspace, data } = pipeline;
  session.documents.write(PLAN_FILE, planText);
  usePlan(pipeline, plan);
  // Our own commits name their run and section, and are found by that. The plugin's do not.
  const listed = leftover.version === undefined ? leftover.completed_sections : [];
  for (const [index, section] of data.sections.entries()) {
    const isListed = (entry: string) =>
      entry === section.name || Number(/^(?:section\W*)?(\d+)/i.exec(entry)?.[1]) === index + 1;
    if (!listed.some(isListed)) continue;
    const grep = `--grep=(${section.id.split('-', 2).join('-')})`;
    const commit = await workspace.git.textIfOk([
      'log',
      '-1',
      '--no-show-signature',
      '--format=%H',
      '--fixed-strings',
      grep,
    ]);
    Object.assign(section, { status: 'done', commit: commit || null });
  }
  session.save();
}
