import { AgentAtLimit, type Ask } from '../../../../src/agents/calls/ask.ts';
import { callFiles, callName } from '../../../../src/agents/calls/store.ts';
import type { StoredCall } from '../../../../src/agents/calls/stored-call.ts';
import { build } from '../../../../src/build/build.ts';
import type { BuildPorts } from '../../../../src/build/types.ts';
import type { Listener } from '../../../../src/state/events.ts';
import { cached } from '../../../../src/system/cache.ts';
import { Paused } from '../../../../src/system/errors.ts';
import { readIfPresent } from '../../../../src/system/files.ts';
import { PathSet } from '../../../../src/system/path-set.ts';
import { update } from '../../../../src/system/update.ts';
import type { Notify } from '../../../../src/workspace/incident.ts';
import type { Entry, Handover } from '../payloads.ts';
import { prepareCalls } from './calls.ts';
import type { WorkerConfig } from './config.ts';
import type { Project } from './project.ts';
import type { Publisher } from './publisher.ts';
import type { Send } from './sender.ts';

interface Ports {
  config: WorkerConfig;
  project: Project;
  publisher: Publisher;
  send: Send;
  listener: Listener;
  signal: AbortSignal;
}

/** Builds as far as this worker can. Gives the end of its usage limit, where that has stopped it. */
export async function buildHere(handover: Handover, ports: Ports): Promise<number | undefined> {
  const { config, project, publisher, send, signal } = ports;
  const { workspace, secrets, baselines } = project;
  const { current, entries } = publisher;
  const listener: Listener = (event) => {
    if (!event.type.startsWith('call_')) entries.push({ kind: 'event', event });
    ports.listener(event);
  };
  const section = { handover, calls: current.calls, listener, signal };
  const { session, dispatcher, prompts, caller } = prepareCalls(config, project, section);
  const notify: Notify = (text, about) => session.notice(about === 'undone' ? 'warning' : 'info', text, about);
  update(workspace.options, { branch: handover.branch, inputs: () => new PathSet(handover.inputs), notify });
  if (config.sandbox.warning) session.notice('warning', config.sandbox.warning, 'unconfined');

  let isHandedBack = false;
  let limitEndsAt: number | undefined;
  const handBack = () => {
    isHandedBack = true;
    return new Paused('The section goes back to its run.', '');
  };
  let callsInFlight = 0;
  let hasUnsavedReply = false;
  dispatcher.coordinator = {
    async beforeCall(fields) {
      await publisher.publish();
      if ((await send({ kind: 'may-call', fields })).kind !== 'accepted') throw handBack();
      callsInFlight += 1;
    },
    async afterCall(call) {
      current.calls = [...current.calls, call];
      entries.push(describeCall(session.folder, call));
      callsInFlight -= 1;
      hasUnsavedReply = true;
      // The last reply of a stage is followed by a checkpoint at once.
      if (callsInFlight > 0 || call.outcome.kind !== 'reply') publisher.publishInBackground();
    },
  };
  const ask: Ask = (request) =>
    caller.ask(request).catch((error) => {
      if (!(error instanceof AgentAtLimit)) throw error;
      limitEndsAt = error.until;
      session.notice(
        'warning',
        `It is at a usage limit, and takes no work until ${new Date(error.until).toLocaleString()}.`,
      );
      throw handBack();
    });

  const { builder, reviewers, steps } = config.team;
  const buildPorts: BuildPorts = {
    ...{ workspace, ask, prompts, secrets, signal, emit: session.report, mask: session.mask, keepDaemons: true },
    evidence: {
      get: (key, measure) => cached(baselines, key, measure),
      set: (key, evidence) => baselines.set(key, evidence),
    },
    async checkpoint(state) {
      current.state = state;
      // Another worker can run the tests again, but should not pay for a call again.
      if (hasUnsavedReply) publisher.publishInBackground();
      hasUnsavedReply = false;
    },
    reviewLog: {
      savePrompt: (round, step, prompt) =>
        entries.push({ kind: 'review-prompt', args: [round, step, session.mask(prompt)] }),
      saveReviews: (...args) => entries.push({ kind: 'reviews', args, builder }),
    },
    scenarios: handover.hasScenarios ? () => Promise.reject(handBack()) : undefined,
  };
  try {
    await dispatcher.open({ thorough: false });
    const input = { ...handover.input, state: current.state, team: { builder, reviewers, steps } };
    const result = await build(input, buildPorts);
    const isUnexplained = result.kind === 'paused' || (result.kind === 'gave-up' && result.cause === 'agent');
    const stopped = isUnexplained && !isHandedBack ? result : undefined;
    await publisher.publish(stopped);
    return limitEndsAt;
  } finally {
    await publisher.settle();
    dispatcher.close({ stopHost: true });
  }
}

function describeCall(runFolder: string, call: StoredCall): Entry {
  const { prompt, transcript, actions } = callFiles(runFolder, callName(call));
  const read = (path: string) => readIfPresent(path) ?? '';
  return { kind: 'call', call, logs: { prompt: read(prompt), transcript: read(transcript), actions: read(actions) } };
}
