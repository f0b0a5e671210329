import { improvePrompt } from '../../loops/improver/index.ts';
import { runLoop } from '../../loops/promise-loop.ts';
import { runWork } from '../../loops/work/index.ts';
import { runDiagnosis } from '../../phases/bugs/diagnose/index.ts';
import { runFix } from '../../phases/bugs/fix.ts';
import { runChange } from '../../phases/do.ts';
import { reviewOnDemand } from '../../phases/on-demand/index.ts';
import { runPipeline } from '../../phases/pipeline/index.ts';
import { runUndo } from '../../phases/undo/index.ts';
import type { Invocation } from '../../runs/run.ts';
import { findCurrentLoop } from '../../state/conversation/loop-status.ts';
import { findCurrentRun } from '../../state/runs.ts';
import type { RunKind } from '../../state/store.ts';
import type { CommandInput } from '../input.ts';
import { withAgentFlags } from '../loops/agent-flags.ts';
import { resumeConversationLoop } from '../loops/resume-conversation.ts';
import { invoke } from '../running/invoke.ts';
import { statusAfterLoss } from '../status/taken-out.ts';

const RESUMERS: Record<RunKind, (invocation: Invocation) => Promise<number>> = {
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

export default function resume({ options }: CommandInput): Promise<number> {
  return invoke(options, async (invocation) => {
    if (options.kind) return RESUMERS[options.kind as RunKind](invocation);
    const run = findCurrentRun(invocation.location);
    const loop = findCurrentLoop(invocation.location.root, run);
    if (loop) return resumeConversationLoop(invocation, loop);
    const hasLost = run?.state === 'complete' && (await statusAfterLoss(invocation.location));
    return RESUMERS[run && !hasLost ? run.record.kind : 'pipeline'](invocation);
  });
}
