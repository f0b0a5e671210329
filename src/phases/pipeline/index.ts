import { describeSpec } from '../../plan/specs/read.ts';
import { warnOfUncommittedChanges } from '../../runs/announce.ts';
import { RunCommands } from '../../runs/commands.ts';
import { runInRepository } from '../../runs/lifecycle.ts';
import type { Invocation } from '../../runs/run.ts';
import { connectWorkers, type Workers } from '../../runs/workers.ts';
import { Attachments } from '../../state/attachments.ts';
import { runFolderOf } from '../../state/store.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { applyEdits } from './amend/changes.ts';
import { renderDryRun } from './documents/dry-run.ts';
import { assetsOf, listSpecFiles, storedSpec, storeSpec } from './documents/stored-spec.ts';
import { renderSummary } from './documents/summary.ts';
import { pipelineView } from './documents/view.ts';
import { advance } from './machine.ts';
import { openPipeline, type PipelineOpening, type PipelineRequest } from './opening/index.ts';
import { honourDeletedMarkers, reconcileHistory } from './opening/reconcile.ts';
import { finishSalvage } from './opening/salvage.ts';
import { reopenSection } from './section-states.ts';
import { findSection, isPast, type Phase, type Pipeline, type PipelineData, planOf, reopenPhase } from './state.ts';

const LAST_PHASES: Record<string, Phase> = { architect: 'plan', review: 'review' };

export function runPipeline(invocation: Invocation, request: PipelineRequest): Promise<number> {
  let opening: PipelineOpening;
  let attachments: Attachments;
  let wasKilledMidStep = false;
  return runInRepository<PipelineData>(invocation, {
    kind: 'pipeline',
    makesCommits: true,
    view: pipelineView,
    async open(stored, location) {
      attachments = new Attachments(runFolderOf(location, 'pipeline'));
      opening = await openPipeline({ ...invocation, location }, request, stored);
      const { state, data } = opening.record;
      if (!opening.salvage) refuseImpossible(data, request);
      wasKilledMidStep = state === 'running' && (isPast(data, 'split') || data.amendment !== undefined);
      return opening;
    },
    inputs(root) {
      const stored = { data: opening.record.data, attachments };
      return listSpecFiles(root, opening.files ?? storedSpec({ session: stored }), request.spec?.sources);
    },
    beforeStart(session) {
      if (opening.files) storeSpec({ session }, opening.files);
      session.inheritPermissions(
        opening.files?.flatMap(({ source, name, isCopy }) => (isCopy ? [] : [source, name])) ?? [],
      );
      if (opening.salvage) finishSalvage(session, opening.salvage);
      else if (!wasKilledMidStep) honourDeletedMarkers(session);
      setLastPhase(session.data, request);
    },
    async drive(run) {
      const { session } = run;
      const { data } = session;
      run.caller.attach(() => assetsOf(run));
      if (opening.files) session.emit({ type: 'notice', ...describeSpec(opening.files) });
      await warnOfUncommittedChanges(run, 'Commit what the work should build on.');
      const commands = await new RunCommands(run, data.commands, () => data.plan && planOf(run)).open();
      const pipeline: Pipeline = { ...run, data, commands, named: request.spec };
      const { remote } = run.settings;
      let connected: Promise<Workers> | undefined;
      if (remote) {
        pipeline.workers = () => {
          connected ??= connectWorkers(run, remote, () => assetsOf(run));
          return connected;
        };
      }
      try {
        // Connect before any model is called, so that a bad address costs nothing.
        if (data.lastPhase === 'final_review' && !isPast(data, 'execute')) await pipeline.workers?.();
        await prepare(pipeline, request);
        await takeBaseline(pipeline);
        return await advance(pipeline);
      } finally {
        const workers = await connected?.catch(() => undefined);
        await workers?.close();
      }
    },
    summarize(run, { state, exitCode }) {
      const { plan, lastPhase } = run.session.data;
      const isDryRun = lastPhase === 'plan' && state === 'paused' && exitCode === EXIT.done;
      return plan && (isDryRun ? renderDryRun(run) : renderSummary(run));
    },
  });
}

/** Checked before the run starts, so that a mistyped command changes nothing. */
function refuseImpossible(data: PipelineData, { command, rebuild }: PipelineRequest): void {
  if (command === 'execute' && !isPast(data, 'plan')) {
    throw new UsageError('There is no plan to execute yet.', 'Finish it with `angry-ralph resume`.');
  }
  if (rebuild !== undefined) findSection(data.sections, rebuild);
}

/** `resume` finishes what the interrupted command set out to do, and after that goes on to the end. */
function setLastPhase(data: PipelineData, { command }: PipelineRequest): void {
  if (command === 'resume' && (!isPast(data, data.lastPhase) || data.amendment?.plannedFor)) return;
  data.lastPhase = LAST_PHASES[command] ?? 'final_review';
}

async function prepare(pipeline: Pipeline, { command, rebuild }: PipelineRequest): Promise<void> {
  const { session, data } = pipeline;
  await reconcileHistory(pipeline);
  await applyEdits(pipeline);
  // A complete run's history was skipped above, and matters now that an amendment has reopened it.
  if (data.amendment) await reconcileHistory(pipeline);
  if (rebuild !== undefined) orderRebuild(pipeline, rebuild);
  if (command === 'execute' && data.phase === 'review') {
    session.notice('warning', 'The plan has not been through review, and is built as it is.');
    data.phase = 'split';
  }
  session.save();
}

/** Runs the tests before any model is called. A test command that comes from the plan waits for the first section. */
async function takeBaseline({ data, commands }: Pipeline): Promise<void> {
  const isFirstStart = !data.plan && data.lastPhase === 'final_review' && !data.commands.baselines;
  if (isFirstStart && commands.settings.test.length > 0) await commands.baseline();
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
