import { join } from 'node:path';
import { z } from 'zod';
import { findRunCommits, parentTreeOf } from '../../../land/history.ts';
import type { Plan } from '../../../plan/plan.ts';
import { newRecord, type RunRecord, refuseNewerVersion } from '../../../state/record.ts';
import type { Session } from '../../../state/session.ts';
import { PIPELINE_FILE, PIPELINE_FILE_VERSION } from '../../../state/store.ts';
import { decodeText } from '../../../system/decode.ts';
import { UsageError } from '../../../system/errors.ts';
import { isObject, parseJson, readIfPresent } from '../../../system/files.ts';
import { Git } from '../../../system/git/git.ts';
import { update } from '../../../system/update.ts';
import { PLAN_FILE, parsePlanFile, readPlanText } from '../documents/plan-file.ts';
import { usePlan } from '../section-states.ts';
import { newPipelineData, PHASES, type PipelineData } from '../state.ts';

/** Rebuilds a run from `pipeline.json` and the plan when its record is lost, or when the original plugin started it. */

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
  /** The commits of the sections that the plugin completed, by name. Ours are found by their trailers. */
  completed: Map<string, string | null>;
  /** The tree before the first section, so that the final review sees the whole work. */
  baseTree?: string;
}

/** All that a run without a record may have left, for the archive. */
export const LEFTOVER_PATHS = [
  PIPELINE_FILE,
  '.ralph-state/loop.md',
  '.ralph-state/events.jsonl',
  ...['architect', 'review', 'execute'].map((marker) => `.ralph-state/phases/${marker}.done`),
  ...['interview', 'spec', 'plan'].map((name) => `.planning/angry-ralph-${name}.md`),
  '.planning/sections',
  '.planning/reviews',
];

/** Undefined if `pipeline.json` is missing, and `unreadable` if it cannot be parsed. */
export function readLeftover(root: string): Leftover | 'unreadable' | undefined {
  const text = readIfPresent(join(root, PIPELINE_FILE));
  if (text === undefined) return undefined;
  const stored = parseJson(decodeText(Buffer.from(text)) ?? '');
  refuseNewerVersion(PIPELINE_FILE, isObject(stored) ? stored.version : undefined, PIPELINE_FILE_VERSION);
  return leftoverSchema.safeParse(stored).data ?? 'unreadable';
}

/** Returns the reason instead if the plan cannot be read. */
export async function prepareSalvage(root: string, leftover: Leftover): Promise<Salvage | string> {
  try {
    const planText = readPlanText(root);
    const plan = parsePlanFile(planText);
    const hasContracts = plan.sections.some(({ contracts }) => contracts.length > 0);
    if (!hasContracts && !leftover.version) return `${PLAN_FILE} has no test contracts.`;
    return { leftover, plan, planText, ...(await findLanded(new Git(root), leftover, plan)) };
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}

export function salvagedRecord({ leftover }: Salvage, specFile: string): RunRecord<PipelineData> {
  const isReviewed = ['split', 'execute', 'final_review', 'complete'].includes(leftover.current_phase);
  const phase = isReviewed ? 'split' : 'review';
  const record = newRecord('pipeline', newPipelineData(specFile));
  update(record.data, { phase, completedPhases: PHASES.slice(0, PHASES.indexOf(phase)) });
  return { ...record, id: leftover.run_id ?? record.id, flags: leftover.mode === 'auto' ? { auto: true } : {} };
}

/** Called before the new record is first saved, so that it is never stored without its plan. */
export function finishSalvage(session: Session<PipelineData>, { plan, planText, completed, baseTree }: Salvage): void {
  const { data } = session;
  session.documents.write(PLAN_FILE, planText);
  usePlan({ session, data }, plan);
  data.baseTree = baseTree;
  for (const section of data.sections.filter(({ name }) => completed.has(name))) {
    update(section, { status: 'done', commit: completed.get(section.name) ?? null });
  }
}

async function findLanded(git: Git, leftover: Leftover, plan: Plan): Promise<Pick<Salvage, 'completed' | 'baseTree'>> {
  const completed: Salvage['completed'] = new Map();
  const listed = leftover.version === undefined ? leftover.completed_sections : [];
  for (const [index, { name }] of plan.sections.entries()) {
    const isListed = (entry: string) =>
      entry === name || Number(/^(?:section\W*)?(\d+)/i.exec(entry)?.[1]) === index + 1;
    if (!listed.some(isListed)) continue;
    const grep = ['--fixed-strings', `--grep=(section-${String(index + 1).padStart(2, '0')})`];
    completed.set(name, (await git.textIfOk(['log', '-1', '--no-show-signature', '--format=%H', ...grep])) || null);
  }
  const ours = leftover.run_id ? await findRunCommits(git, leftover.run_id, 'HEAD') : [];
  const first = ours.at(-1)?.commit ?? [...completed.values()].find(Boolean);
  return { completed, baseTree: first ? await parentTreeOf(git, first) : undefined };
}
