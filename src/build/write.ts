import { agentFor } from '../agents/team.ts';
import { baselineFor } from './check.ts';
import { workPrompt } from './prompt.ts';
import { type BuildState, turnOf, type WorkStep } from './state.ts';
import type { Context, Observation } from './types.ts';

/** One call to the builder. */
export async function write(context: Context, state: BuildState, step: WorkStep): Promise<Observation> {
  const { workspace, commands, job, team } = context;
  if (!workspace.isHostWriting) {
    const { suite } = await baselineFor(context, state);
    // Install dependencies so that the builder can run the tests. The gates report a failed install later.
    await (suite.length > 0 && state.tree === state.base ? commands.install() : commands.provide());
  }
  const prompt = workPrompt(context, state, step);
  context.onPrompt?.(state.tries + 1, prompt);
  const answer = await context.ask({
    step,
    agent: agentFor(team, step),
    section: job.section,
    turn: turnOf(state),
    prompt,
  });
  return { kind: 'replied', tree: workspace.tree, answer };
}
