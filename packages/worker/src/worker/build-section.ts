import { AgentAtLimit, type Ask } from '../../../../src/agents/calls/ask.ts';
import { build } from '../../../../src/build/build.ts';
import type { BuildPorts, BuildResult } from '../../../../src/build/types.ts';
import type { Listener } from '../../../../src/state/events.ts';
import { cached } from '../../../../src/system/cache.ts';
import { Paused } from '../../../../src/system/errors.ts';
import { PathSet } from '../../../../src/system/path-set.ts';
import { update } from '../../../../src/system/update.ts';
import type { Notify } from '../../../../src/workspace/incident.ts';
import type { SectionInput } from '../payloads.ts';
import { setUpAgents } from './agents.ts';
import type { WorkerConfig } from './config.ts';
import { logEvent } from './log.ts';
import type { Project } from './project.ts';
import type { Publisher } from './publisher.ts';
import type { Send } from './sender.ts';

interface Ports {
  config: WorkerConfig;
  project: Project;
  publisher: Publisher;
  send: Send;
  signal: AbortSignal;
}

export interface BuildOutcome {
  /** If a usage limit stopped the build, when it resets, in epoch milliseconds. */
  limitResetsAt?: number;
}

/** Builds a section until it is finished, or until the run has to take over. */
export async function buildSection(input: SectionInput, ports: Ports): Promise<BuildOutcome> {
  const { config, project, publisher, send, signal } = ports;
  const { workspace, secrets, baselines } = project;
  const { builder, reviewers, steps } = config.team;

  const listener: Listener = (event) => {
    // The run emits the events of calls itself.
    if (!event.type.startsWith('call_')) publisher.addEntry({ kind: 'event', event });
    logEvent(event);
  };
  const { session, dispatcher, prompts, caller } = setUpAgents(input, { config, project, listener, signal });
  const notify: Notify = (text, about) => session.notice(about === 'undone' ? 'warning' : 'info', text, about);
  update(workspace.options, { branch: input.branch, inputs: () => new PathSet(input.protectedPaths), notify });
  if (config.sandbox.warning) session.notice('warning', config.sandbox.warning, 'unconfined');

  let isReturned = false;
  /** Stops the build without pausing the run, which decides what happens to the section next. */
  const returnToRun = (): never => {
    isReturned = true;
    throw new Paused('The section was returned to the run.', '');
  };

  dispatcher.coordinator = {
    async beforeCall(fields) {
      await publisher.publish();
      const reply = await send({ kind: 'call-request', fields });
      if (reply.kind !== 'accepted') returnToRun();
      publisher.callStarted();
    },
    afterCall: async (call) => publisher.callFinished(call, session.folder),
  };

  let limitResetsAt: number | undefined;
  const ask: Ask = (request) =>
    caller.ask(request).catch((error) => {
      if (!(error instanceof AgentAtLimit)) throw error;
      limitResetsAt = error.until;
      const time = new Date(error.until).toLocaleString();
      session.notice('warning', `This worker is at a usage limit, and takes no work until ${time}.`);
      return returnToRun();
    });

  const buildPorts: BuildPorts = {
    workspace,
    ask,
    prompts,
    secrets,
    signal,
    emit: session.report,
    mask: session.mask,
    keepDaemons: true,
    evidence: {
      get: (key, measure) => cached(baselines, key, measure),
      set: (key, evidence) => baselines.set(key, evidence),
    },
    checkpoint: async (state) => publisher.setState(state),
    reviewLog: {
      savePrompt(round, step, prompt) {
        publisher.addEntry({ kind: 'review-prompt', args: [round, step, session.mask(prompt)] });
      },
      saveReviews: (...args) => publisher.addEntry({ kind: 'reviews', args, builder }),
    },
    scenarios: input.hasScenarios ? async () => returnToRun() : undefined,
  };
  try {
    await dispatcher.open({ thorough: false });
    const { state } = input.checkpoint;
    const result = await build({ ...input.build, state, team: { builder, reviewers, steps } }, buildPorts);
    await publisher.publish(isReturned || followsFromState(result) ? undefined : result);
    return { limitResetsAt };
  } finally {
    await publisher.idle();
    dispatcher.close({ stopHost: true });
  }
}

/** The run can derive any result from the build's state, except a pause and an agent's failure. */
function followsFromState(result: BuildResult): boolean {
  if (result.kind === 'gave-up') return result.cause !== 'agent';
  return result.kind !== 'paused';
}
