import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { checkCoverage, checkStructure } from '../../plan/check.ts';
import { parsePlan } from '../../plan/parse.ts';
import { type Plan, type Section, sectionId } from '../../plan/plan.ts';
import { renderPlan } from '../../plan/render.ts';
import { PlanSyntaxError } from '../../plan/yaml-fields.ts';
import { readTextFile } from '../../system/decode.ts';
import { UsageError } from '../../system/errors.ts';
import { bullets } from '../../system/markdown.ts';
import { exists } from '../../system/workspace/file-backup.ts';
import { type Pipeline, reopenPhase, type SectionState } from './state.ts';

export const PLAN_FILE = '.planning/angry-ralph-plan.md';
const MAX_PLAN_MEGABYTES = 20;

export function savePlan(pipeline: Pipeline, plan: Plan): void {
  const text = renderPlan(plan);
  pipeline.session.writeDocument(PLAN_FILE, text);
  // Read back, so that the plan in memory is to the letter the one that an untouched file would give.
  usePlan(pipeline, parsePlan(text));
}

/** Takes over what a person has changed in the plan file. Sections that have landed stay as they are. */
export function adoptPlanFile(pipeline: Pipeline): void {
  const { session, data } = pipeline;
  const { root } = session.location;
  if (!data.plan || !exists(join(root, PLAN_FILE))) return;
  const text = readPlanText(root);
  if (text === session.documents.master(PLAN_FILE)) return;
  const plan = parsePlanFile(text);
  session.notice('info', `${PLAN_FILE} was edited, and is used as it now stands.`);
  for (const gap of checkCoverage(plan.requirements, plan.sections)) session.notice('warning', gap);
  usePlan(pipeline, plan);
  reopenPhase(data, 'split');
  session.save();
  session.documents.write(PLAN_FILE, text);
}

export function readPlanText(root: string): string {
  return readTextFile(join(root, PLAN_FILE), { label: 'plan', maxMegabytes: MAX_PLAN_MEGABYTES });
}

export function parsePlanFile(text: string): Plan {
  const remedy = 'Correct it, or delete the file to get the last good plan back. Then run `angry-ralph resume`.';
  try {
    const plan = parsePlan(text);
    const faults = checkStructure(plan);
    if (faults.length > 0) throw new UsageError(`${PLAN_FILE} cannot be built:\n${bullets(faults)}`, remedy);
    return plan;
  } catch (error) {
    throw error instanceof PlanSyntaxError ? new UsageError(`${PLAN_FILE}, ${error.message}.`, remedy) : error;
  }
}

export function usePlan({ session, data }: Pick<Pipeline, 'session' | 'data'>, plan: Plan): void {
  const isStarted = ({ status, cycle }: SectionState) => status === 'done' || cycle !== undefined;
  const started = new Map(data.sections.filter(isStarted).map((section) => [section.name, section]));
  const numberOf = (id: string) => Number.parseInt(id.slice('section-'.length), 10);
  const taken = new Set([...started.values()].map(({ id }) => numberOf(id)));

  const planned = plan.sections.map((section, index): SectionState => {
    const fingerprint = fingerprintOf(section);
    const known = started.get(section.name);
    started.delete(section.name);
    if (known?.status === 'done' && known.fingerprint !== fingerprint) {
      session.notice(
        'warning',
        `${known.id} changed in the plan after it landed. Build it again with \`angry-ralph execute --rebuild ${known.name}\`.`,
      );
    }
    if (known && (known.status === 'done' || known.fingerprint === fingerprint))
      return Object.assign(known, { fingerprint });
    if (known) {
      session.record.epoch += 1;
      return { ...known, fingerprint, status: 'pending', cycle: undefined, review: undefined };
    }
    let number = index + 1;
    while (taken.has(number)) number += 1;
    taken.add(number);
    return {
      id: sectionId(number, section.name),
      name: section.name,
      fingerprint,
      status: 'pending',
      commit: null,
      reviewRounds: 0,
    };
  });
  data.plan = session.attachments.put(plan);
  data.sections = [...[...started.values()].filter(({ status }) => status === 'done'), ...planned];
}

function fingerprintOf(section: Section): string {
  return createHash('sha256').update(JSON.stringify(section)).digest('hex').slice(0, 12);
}
