import { conduct } from '../../runs/conduct.ts';
import type { Invocation } from '../../runs/run.ts';
import { UsageError } from '../../system/errors.ts';
import { TestBench } from '../cycle/bench.ts';
import { inLanes } from './lanes.ts';
import { advance } from './machine.ts';
import { openPipeline, type PipelineRequest } from './open.ts';
import { adoptPlanFile } from './plan-file.ts';
import { honourDeletedMarkers, reconcileHistory, reconcileSpec } from './reconcile.ts';
import { finishSalvage, type Salvage } from './salvage.ts';
import {
  findSection,
  isPast,
  type Phase,
  type Pipeline,
  type PipelineData,
  planOf,
  reopenPhase,
  type SectionState,
} from './state.ts';
import { renderSummary } from './summary.ts';
import { pipelineView } from './view.ts';

const LAST_PHASES: Record<string, Phase> = { architect: 'plan', review: 'review' };

export function runPipeline(invocation: Invocation, request: PipelineRequest): Promise<number> {
  let salvage: Salvage | undefined;
  let wasKilledMidStep = false;
  return conduct<PipelineData>(invocation, {
    kind: 'pipeline',
    makesCommits: true,
    view: pipelineView,
    async open(stored) {
      const opening = await openPipeline(invocation, request, stored);
      const { state, data } = opening.record;
      salvage = opening.salvage;
      if (!salvage) refuseImpossible(data, request);
      wasKilledMidStep = state === 'running' && isPast(data, 'split');
      return opening;
    },
    beforeStart(session) {
      if (salvage) finishSalvage(session, salvage);
      else if (!wasKilledMidStep) honourDeletedMarkers(session);
      aim(session.data, request);
    },
    async drive(run) {
      const { session } = run;
      const { data } = session;
      const bench = new TestBench(run, data.bench, () => data.plan && planOf(run));
      const pipeline: Pipeline = { ...run, data, bench };
      const isUsers = (path: string) => run.workspace.changedAfterCrash(path);
      const undone = wasKilledMidStep ? session.documents.restoreAfterCrash(isUsers) : [];
      for (const message of undone) session.notice('warning', message);
      await prepare(pipeline, request);
      return inLanes(pipeline, async (home) => {
        await takeBaseline(home);
        return advance(home);
      });
    },
    summarize: (run) => (run.session.data.plan ? renderSummary(run) : undefined),
  });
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
  if (command === 'resume' && !isPast(data, data.lastPhase)) return;
  data.lastPhase = LAST_PHASES[command] ?? 'final_review';
}

async function prepare(pipeline: Pipeline, { command, rebuild }: PipelineRequest): Promise<void> {
  const { session, data } = pipeline;
  reconcileSpec(pipeline);
  adoptPlanFile(pipeline);
  await reconcileHistory(pipeline);
  if (rebuild !== undefined) reopenSection(pipeline, findSection(data.sections, rebuild));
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

function reopenSection({ session, data }: Pipeline, section: SectionState): void {
  const isRebuild = section.status === 'done' || section.isRebuild;
  const reviewRounds = section.review?.round ?? section.reviewRounds;
  Object.assign(section, { status: 'pending', isRebuild, reviewRounds, cycle: undefined, review: undefined });
  session.record.epoch += 1;
  reopenPhase(data, 'execute');
}
