import { conduct } from '../../runs/conduct.ts';
import type { Invocation } from '../../runs/run.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { TestBench } from '../bench/index.ts';
import { takeUpChanges } from './amend/changes.ts';
import { renderDryRun } from './documents/dry-run.ts';
import { guardSpec, keepSpec } from './documents/kept-spec.ts';
import { PLAN_FILE } from './documents/plan-file.ts';
import { renderSummary } from './documents/summary.ts';
import { pipelineView } from './documents/view.ts';
import { inLanes } from './lanes.ts';
import { advance } from './machine.ts';
import { openPipeline, type PipelineOpening, type PipelineRequest } from './opening/index.ts';
import { honourDeletedMarkers, reconcileHistory } from './opening/reconcile.ts';
import { finishSalvage } from './opening/salvage.ts';
import { reopenSection } from './section-states.ts';
import { findSection, isPast, type Phase, type Pipeline, type PipelineData, planOf, reopenPhase } from './state.ts';

const LAST_PHASES: Record<string, Phase> = { architect: 'plan', review: 'review' };

export function runPipeline(invocation: Invocation, request: PipelineRequest): Promise<number> {
  let opening: PipelineOpening;
  let wasKilledMidStep = false;
  return conduct<PipelineData>(invocation, {
    kind: 'pipeline',
    makesCommits: true,
    view: pipelineView,
    async open(stored) {
      opening = await openPipeline(invocation, request, stored);
      const { state, data } = opening.record;
      if (!opening.salvage) refuseImpossible(data, request);
      wasKilledMidStep = state === 'running' && (isPast(data, 'split') || data.amendment !== undefined);
      return opening;
    },
    beforeStart(session) {
      if (opening.files) keepSpec({ session }, opening.files);
      if (opening.salvage) finishSalvage(session, opening.salvage);
      else if (!wasKilledMidStep) honourDeletedMarkers(session);
      aim(session.data, request);
    },
    async drive(run) {
      const { session } = run;
      const { data } = session;
      const bench = new TestBench(run, data.bench, () => data.plan && planOf(run));
      const pipeline: Pipeline = { ...run, data, bench, named: request.spec };
      settleOwnership(pipeline, wasKilledMidStep);
      await prepare(pipeline, request);
      return inLanes(pipeline, async (home) => {
        await takeBaseline(home);
        return advance(home);
      });
    },
    summarize(run, { state, exitCode }) {
      const { plan, lastPhase } = run.session.data;
      const isDryRun = lastPhase === 'plan' && state === 'paused' && exitCode === EXIT.done;
      return plan && (isDryRun ? renderDryRun(run) : renderSummary(run));
    },
  });
}

/** No agent gets to amend its own spec or plan. With worktrees none is in the checkout, so an edit there is the user's. */
function settleOwnership(pipeline: Pipeline, wasKilledMidStep: boolean): void {
  const { session, workspace, settings, data } = pipeline;
  const isUsers = (path: string) => (path === PLAN_FILE && data.usesWorktrees) || workspace.changedAfterCrash(path);
  const undone = wasKilledMidStep || workspace.isLent ? session.documents.restoreAfterCrash(isUsers) : [];
  for (const message of undone) session.notice('warning', message);
  data.usesWorktrees = settings.worktree;
  if (settings.worktree) session.documents.leaveToUser(PLAN_FILE);
  else guardSpec(pipeline, workspace);
}

/** Before the run starts, so that a slip of the finger leaves it as it was. */
function refuseImpossible(data: PipelineData, { command, rebuild }: PipelineRequest): void {
  if (command === 'execute' && !isPast(data, 'plan')) {
    throw new UsageError('There is no plan to execute yet.', 'Finish it with `angry-ralph resume`.');
  }
  if (rebuild !== undefined) findSection(data.sections, rebuild);
}

/** `resume` finishes what the interrupted command set out to do, and after that goes on to the end. */
function aim(data: PipelineData, { command }: PipelineRequest): void {
  if (command === 'resume' && (!isPast(data, data.lastPhase) || data.amendment?.plannedFor)) return;
  data.lastPhase = LAST_PHASES[command] ?? 'final_review';
}

async function prepare(pipeline: Pipeline, { command, rebuild }: PipelineRequest): Promise<void> {
  const { session, data } = pipeline;
  await reconcileHistory(pipeline);
  takeUpChanges(pipeline);
  // The history of a complete run is looked at only once it is to go on.
  if (data.amendment) await reconcileHistory(pipeline);
  if (rebuild !== undefined) orderRebuild(pipeline, rebuild);
  if (command === 'execute' && data.phase === 'review') {
    session.notice('warning', 'The plan has not been through review, and is built as it is.');
    data.phase = 'split';
  }
  session.save();
}

/** Before any model is paid. A test command that only the plan knows has to wait for the first section. */
async function takeBaseline({ data, bench }: Pipeline): Promise<void> {
  if (!data.plan && data.lastPhase === 'final_review' && !data.bench.baselines && bench.commands.length > 0)
    await bench.baseline();
}

function orderRebuild(pipeline: Pipeline, wanted: string): void {
  const planned = new Set(planOf(pipeline).sections.map(({ name }) => name));
  const section = findSection(
    pipeline.data.sections.filter(({ name }) => planned.has(name)),
    wanted,
  );
  if (section.status === 'done') section.builtAs = undefined;
  reopenSection(pipeline, section);
  reopenPhase(pipeline.data, 'execute');
}
