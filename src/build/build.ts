import { AgentFailed, AgentTimedOut } from '../agents/calls/ask.ts';
import { Stop } from '../system/errors.ts';
import { check } from './check.ts';
import { ProjectCommands } from './commands/index.ts';
import { judgeDispute } from './dispute.ts';
import { next } from './next.ts';
import { questionFor } from './questions.ts';
import { fallBack, probe, review } from './review.ts';
import type { BuildState } from './state.ts';
import type { BuildInput, BuildPorts, BuildResult, Context, Observation } from './types.ts';
import { write } from './write.ts';

/**
 * Takes a job through red, green, the gates and review, until it has a tree that may be committed or cannot go on.
 * It commits nothing and stores nothing. Only an abort, or a bug, throws.
 */
export async function build(input: BuildInput, ports: BuildPorts): Promise<BuildResult> {
  const context = contextOf(input, ports);
  let { state } = input;
  const advance = async (seen: Observation) => {
    state = next(state, seen, input);
    await ports.checkpoint(state);
  };
  try {
    if (input.answer) await advance({ kind: 'answered', answer: input.answer });
    for (;;) {
      const result = resultOf(state, input);
      if (result) return result;
      await advance(await perform(context, state));
    }
  } catch (error) {
    if (!(error instanceof Stop) || ports.signal.aborted) throw error;
    const { exitCode, message: reason, remedy } = error;
    if (error instanceof AgentFailed)
      return { kind: 'gave-up', cause: 'agent', reason, remedy, hasTimedOut: error instanceof AgentTimedOut, state };
    return { kind: 'paused', exitCode, reason, remedy, state };
  }
}

/** Undefined while the build can go on by itself. */
export function resultOf(state: BuildState, input: BuildInput): BuildResult | undefined {
  const { stage } = state;
  if (stage.kind === 'built') return { kind: 'built', state };
  if (stage.kind === 'gave-up') return { kind: 'gave-up', cause: stage.cause, reason: stage.reason, state };
  const question = questionFor(state, input);
  return question && { kind: 'needs-answer', question, state };
}

export function contextOf(input: BuildInput, ports: BuildPorts): Context {
  const commands = new ProjectCommands(ports.workspace, input.commands, ports, input.job.section);
  return { ...input, ...ports, commands };
}

/** Does what the state's stage calls for, and says what came of it. */
export async function perform(context: Context, state: BuildState): Promise<Observation> {
  const { stage } = state;
  context.signal.throwIfAborted();
  await context.workspace.moveTo(state.baseCommit, state.tree);
  context.commands.served = state.scenarios?.map(({ path }) => path) ?? [];
  switch (stage.kind) {
    case 'write':
      return write(context, state, stage.step);
    case 'check':
      return check(context, state, stage);
    case 'dispute':
      return judgeDispute(context, state, stage);
    case 'review':
      return review(context, state);
    case 'probe':
      return probe(context, state);
    case 'fall-back':
      return fallBack(context, state);
    default:
      throw new Error(`A build has nothing to do in its ${stage.kind} stage.`);
  }
}
