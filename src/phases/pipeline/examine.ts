import { AgentFailed } from '../../agents/calls/ask.ts';
import { hasRecorded } from '../../agents/calls/recording.ts';
import { agentFor } from '../../agents/team.ts';
import { describeStart } from '../../build/prompt.ts';
import type { BuildState } from '../../build/state.ts';
import { belongsToTests } from '../../gates/source/file-kinds.ts';
import { isAssumed, isByHand, isDeferred } from '../../plan/plan.ts';
import { type Scenario, validScenarios } from '../../reviewers/scenarios.ts';
import { editTree } from '../../system/git/trees.ts';
import { hashOf } from '../../system/hash.ts';
import { bullets, fenced } from '../../system/markdown.ts';
import { isManifest } from '../../system/paths.ts';
import { listed, oneLine } from '../../system/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { renderContext } from './documents/brief.ts';
import { listScenarios } from './documents/product.ts';
import { type Pipeline, planOf, specOf } from './state.ts';

/** The scenarios that have yet to be tried. The first to ask starts the one `examine` call, and the others wait for it. */
export function scenariosOf(pipeline: Pipeline): Promise<Scenario[]> {
  const { session, settings, data } = pipeline;
  const { examination, final } = data;
  if (!settings.scenarios || examination?.tried || final.review.round > 0) return Promise.resolve([]);
  // Scenarios for an earlier spec or interface would fail honest work.
  const key = hashOf(JSON.stringify([data.spec, planOf(pipeline).overview]), 12);
  if (examination?.key === key) return Promise.resolve(session.attachments.get(examination.scenarios));
  pipeline.examining ??= examine(pipeline, key)
    .then((scenarios) => {
      data.examination = { key, scenarios: session.attachments.put(scenarios) };
      session.save();
      return scenarios;
    })
    .finally(() => {
      pipeline.examining = undefined;
    });
  return pipeline.examining;
}

/** Records the scenarios' results once the work has landed. */
export function recordScenarios({ session, data }: Pipeline, { scenarios, probes }: BuildState): void {
  if (!scenarios || !data.examination || data.examination.tried) return;
  const holding = validScenarios(scenarios, probes);
  data.examination.tried = session.attachments.put(holding);
  data.commands.served = holding.map(({ path }) => path);
  const idle = scenarios.filter(({ verdict }) => verdict === 'inconclusive');
  if (idle.length === 0) return;
  const text = `Scenarios that proved nothing were left out: ${listed(idle.map(({ path, reason = '' }) => `${path} (${oneLine(reason, 200)})`))}`;
  session.notice('warning', text, holding.length === 0 ? 'evidence' : 'set-aside');
}

/** An undo or a later section may have removed a scenario's file, which then proves nothing. */
export async function forgetRemovedScenarios(pipeline: Pipeline): Promise<void> {
  const { session, workspace, data } = pipeline;
  if (!data.examination?.tried) return;
  const files = new Set(await workspace.git.listFiles(workspace.commitTree));
  data.examination.tried = session.attachments.put(listScenarios(pipeline).filter(({ path }) => files.has(path)));
}

async function examine(pipeline: Pipeline, key: string): Promise<Scenario[]> {
  const { session, settings, caller, prompts, team, commands, workspaces, data } = pipeline;
  const { replayFrom } = settings.calls;
  const workspace = await workspaces.at(settings.jobs + 1);
  const without = (why: string, about?: 'evidence') => {
    session.notice(about ? 'warning' : 'info', `The run goes on without scenarios. ${why}`, about);
    return [];
  };
  if (replayFrom && !hasRecorded(replayFrom, 'examine')) return without('Its recording has no examine step.');
  const hasBegun = data.sections.some(({ status, build }) => status === 'done' || build);
  if (workspace.isCheckout && hasBegun) return without('The examiner would see the code in the checkout.');
  if (!workspace.isCheckout) await workspace.moveTo(null, await withoutCode(workspace, data.baseTree as string));

  const wanted = planOf(pipeline).requirements.filter((one) => !isByHand(one) && !isAssumed(one) && !isDeferred(one));
  const prompt = prompts.render('examine', {
    spec: fenced(specOf(pipeline), 'markdown'),
    context: fenced(renderContext(pipeline), 'markdown'),
    requirements: fenced(bullets(wanted.map(({ id, text }) => `${id}: ${text}`))),
    test_command: fenced(commands.description, 'sh'),
    start: describeStart(commands.settings.start),
  });
  try {
    const { reply } = await caller
      .at(workspace)
      .ask({ step: 'examine', agent: agentFor(team, 'examine'), turn: key, prompt });
    return reply.scenarios;
  } catch (error) {
    if (!(error instanceof AgentFailed)) throw error;
    return without(oneLine(error.message, 400), 'evidence');
  } finally {
    if (!workspace.isCheckout) await workspace.moveTo(null);
  }
}

async function withoutCode({ git }: Workspace, tree: string): Promise<string> {
  const isShown = (path: string) => belongsToTests(path) || isManifest(path) || /\.(md|rst|txt)$/.test(path);
  const hidden = (await git.listFiles(tree)).filter((path) => !isShown(path));
  return editTree(
    git,
    tree,
    hidden.map((path) => ({ path })),
  );
}
