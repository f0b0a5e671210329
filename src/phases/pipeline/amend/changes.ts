import { resolve } from 'node:path';
import { Mailbox } from '../../../agents/host/mailbox.ts';
import { readItems } from '../../../plan/specs/items.ts';
import { describeSpec, readSpec } from '../../../plan/specs/read.ts';
import { isOpen, type SpecFile, sourcesOf } from '../../../plan/specs/spec.ts';
import { tracer } from '../../../plan/specs/trace.ts';
import { exists } from '../../../system/entries.ts';
import { UsageError } from '../../../system/errors.ts';
import { update } from '../../../system/update.ts';
import { applyPlanEdits, readEditedPlan } from '../documents/plan-file.ts';
import { storedSpec, storeSpec } from '../documents/stored-spec.ts';
import { newInterview, type Pipeline, planOf, type Stored } from '../state.ts';
import { openAmendment } from './amendment.ts';

/** Noticing that the user has changed the spec or the plan. */

/** Applies the user's edits when a command starts. Throws if a file cannot be read. */
export async function applyEdits(pipeline: Pipeline): Promise<void> {
  if (isWaitingForHost(pipeline)) return;
  const files = pipeline.named || (await pipeline.branch.isCheckedOut()) ? readCurrentSpec(pipeline) : undefined;
  applyPlanEdits(pipeline);
  applySpecEdit(pipeline, files);
}

/** Applies the user's edits during a run. A file that cannot be read may be half written, and is skipped. */
export async function applyEditsMidRun(pipeline: Pipeline): Promise<void> {
  if (isWaitingForHost(pipeline)) return;
  const files = await tryReadSpec(pipeline);
  warnIfUnreadable(pipeline, () => applyPlanEdits(pipeline));
  applySpecEdit(pipeline, files);
}

/** Whether the spec or the plan has been edited, in which case no further section should start. */
export async function isOutdated(pipeline: Pipeline): Promise<boolean> {
  const files = await tryReadSpec(pipeline);
  if (files && differsFrom(pipeline, storedSpec(pipeline), files)) return true;
  return warnIfUnreadable(pipeline, () => readEditedPlan(pipeline))?.isChanged ?? false;
}

/** Ignores formatting. Ticking an item counts only if it cancels planned work, and unticking only if it adds work. */
export function differsFrom(stored: Stored, before: SpecFile[], after: SpecFile[]): boolean {
  const { data } = stored.session;
  const old = readItems(before);
  const now = readItems(after);
  if (old.normalizedText !== now.normalizedText) return true;
  const marked = now.items.filter((item, index) => isOpen(item) !== isOpen(old.items[index] ?? item));
  if (marked.length === 0 || !data.plan) return marked.length > 0;

  const plan = planOf(stored);
  const trace = tracer(plan, now.items);
  const landed = new Set(data.sections.filter(({ status }) => status === 'done').map(({ name }) => name));
  const toBuild = new Set(plan.sections.flatMap(({ name, requirements }) => (landed.has(name) ? [] : requirements)));
  return marked.some((item) => (isOpen(item) ? !trace(item) : toBuild.has(trace(item) ?? '')));
}

function applySpecEdit(pipeline: Pipeline, files: SpecFile[] | undefined): void {
  const { session, data } = pipeline;
  const kept = storedSpec(pipeline);
  if (!files || JSON.stringify(files) === JSON.stringify(kept)) return;
  const isChanged = kept.length > 0 && differsFrom(pipeline, kept, files);
  if (isChanged && data.plan) openAmendment(pipeline, 'spec');
  else if (isChanged) {
    session.record.epoch += 1;
    update(data, { phase: 'decompose', completedPhases: [], unitPlans: [], interview: newInterview() });
  }
  storeSpec(pipeline, files);
  session.save();
  if (!isChanged) return;
  const next = data.plan ? 'Only the difference is planned, and what has landed stays' : 'Planning starts again';
  session.emit({ type: 'notice', level: 'info', text: `${data.specFile} has changed. ${next}.` });
  session.emit({ type: 'notice', ...describeSpec(files) });
}

/** Undefined for a run that was salvaged without its spec. */
function readCurrentSpec(pipeline: Pipeline): SpecFile[] | undefined {
  const { session, data, named } = pipeline;
  const { root } = session.location;
  const kept = storedSpec(pipeline);
  if (named) {
    const older = kept.filter(({ source }) => !named.copies.some((copy) => copy.source === source));
    return readSpec(root, named.sources, [...named.copies, ...older]);
  }
  if (kept.length > 0) return readSpec(root, sourcesOf(kept), kept);
  return data.specFile && exists(resolve(root, data.specFile)) ? readSpec(root, [data.specFile]) : undefined;
}

async function tryReadSpec(pipeline: Pipeline): Promise<SpecFile[] | undefined> {
  // The checkout is the user's, and what another branch has there is not this run's spec.
  if (!(await pipeline.branch.isCheckedOut())) return undefined;
  return warnIfUnreadable(pipeline, () => readCurrentSpec(pipeline));
}

function warnIfUnreadable<T>({ session }: Pipeline, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    session.notice('warning', `${error.message} The run goes on with the last good version.`);
    return undefined;
  }
}

/** A host agent is in the middle of a step, which has to end first. */
function isWaitingForHost({ session, workspace, data }: Pipeline): boolean {
  const isBuilding = data.sections.some(({ status }) => status === 'running');
  return workspace.isHostWriting || (isBuilding && new Mailbox(session.folder).requests().length > 0);
}
