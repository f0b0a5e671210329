import { improvePrompt } from '../../loops/improver/index.ts';
import { runLoop } from '../../loops/promise-loop.ts';
import { runWork } from '../../loops/work/index.ts';
import { runDiagnosis } from '../../phases/bugs/diagnose/index.ts';
import { runFix } from '../../phases/bugs/fix.ts';
import { runChange } from '../../phases/do.ts';
import type { FollowUpData } from '../../phases/follow-up.ts';
import { reviewOnDemand } from '../../phases/on-demand/index.ts';
import { runPipeline } from '../../phases/pipeline/index.ts';
import { runUndo } from '../../phases/undo/index.ts';
import { readQueueStatus } from '../../queue/status.ts';
import type { Invocation } from '../../runs/run.ts';
import { findCurrentLoop } from '../../state/conversation/loop-status.ts';
import { findCurrentRun } from '../../state/runs.ts';
import type { RunKind } from '../../state/store.ts';
import { chooseRun } from '../chosen-run.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { withAgentFlags } from '../loops/agent-flags.ts';
import { resumeConversationLoop } from '../loops/resume-conversation.ts';
import { invoke } from '../running/invoke.ts';
import { statusAfterRemoval } from '../status/taken-out.ts';
import follow from './follow.ts';
import queue from './queue.ts';

const RESUMERS: Record<Exclude<RunKind, 'follow'>, (invocation: Invocation) => Promise<number>> = {
  pipeline: (invocation) => runPipeline(invocation, { command: 'resume' }),
  do: (invocation) => runChange(invocation),
  undo: (invocation) => runUndo(invocation),
  fix: (invocation) => runFix(invocation),
  diagnose: (invocation) => runDiagnosis(invocation),
  review: (invocation) => reviewOnDemand(invocation),
  loop: (invocation) => runLoop(withAgentFlags(invocation, 'loop')),
  work: (invocation) => runWork(withAgentFlags(invocation, 'work')),
  prompt: (invocation) => improvePrompt(withAgentFlags(invocation, 'prompt')),
};

export default async function resume(input: CommandInput): Promise<number> {
  const { options } = input;
  const { location } = resolveLocation(options);
  const current = options.kind === 'follow' ? chooseRun(location, options) : findCurrentRun(location);
  const hasNoUnfinishedRun = !options.kind && (!current || current.state === 'complete');
  const hasRemovedSections = hasNoUnfinishedRun && (await statusAfterRemoval(location)) !== undefined;
  const isIdle = hasNoUnfinishedRun && !hasRemovedSections;
  if (isIdle && readQueueStatus(location)?.is_over === false) return queue(input);
  const mayFollow = options.kind === undefined || options.kind === 'follow';
  if (current?.record.kind === 'follow' && mayFollow && !hasRemovedSections) {
    const { data, flags } = current.record;
    return follow({ ...input, args: [(data as FollowUpData).need.pullRequest] }, flags);
  }
  return invoke(options, (invocation) => {
    if (options.kind) return RESUMERS[options.kind as keyof typeof RESUMERS](invocation);
    const loop = findCurrentLoop(location.root, current);
    if (loop) return resumeConversationLoop(invocation, loop);
    const kind = current && !hasRemovedSections ? current.record.kind : 'pipeline';
    return RESUMERS[kind as keyof typeof RESUMERS](invocation);
  });
}
