import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Caller } from '../../../../src/agents/calls/caller.ts';
import { Dispatcher } from '../../../../src/agents/calls/dispatcher.ts';
import { Prompts } from '../../../../src/agents/prompts.ts';
import type { Listener } from '../../../../src/state/events.ts';
import { saveNote } from '../../../../src/state/notes.ts';
import { newRecord } from '../../../../src/state/record.ts';
import { Session } from '../../../../src/state/session.ts';
import { runFolderOf } from '../../../../src/state/store.ts';
import { createMask } from '../../../../src/system/secrets.ts';
import type { SectionInput } from '../payloads.ts';
import type { WorkerConfig } from './config.ts';
import type { Project } from './project.ts';

interface Ports {
  config: WorkerConfig;
  project: Project;
  listener: Listener;
  signal: AbortSignal;
}

/** Sets up the worker's own agents for one section. */
export function setUpAgents(input: SectionInput, ports: Ports) {
  const { settings, team } = ports.config;
  const { workspace } = ports.project;
  const session = openSession(input, ports);

  const dispatcher = new Dispatcher(session, workspace, team, {
    ...settings.calls,
    // The run enforces the budget.
    budget: {},
    // At a usage limit, the section goes to another worker instead of waiting.
    maxLimitWaitMs: 0,
    recordTo: undefined,
    replayFrom: undefined,
  });
  for (const call of input.checkpoint.calls) dispatcher.store.add(call);

  const prompts = new Prompts(session.location.root);
  for (const [file, text] of input.prompts) prompts.overrides.set(file, text);

  const caller = new Caller(session, workspace, dispatcher, prompts, team);
  caller.attach(() =>
    input.attachments.map(({ base64, ...file }) => ({ ...file, bytes: Buffer.from(base64, 'base64') })),
  );
  caller.followTestDeadline(() => input.build.commands.timeoutMs);
  return { session, dispatcher, prompts, caller };
}

/** Calls need a session, so each section gets a temporary one, which replaces that of the previous section. */
function openSession(input: SectionInput, { config, project, listener, signal }: Ports) {
  const { workspace, secrets } = project;
  const { root, gitDir } = workspace.options.repository;
  const location = { root, gitDir };
  rmSync(runFolderOf(location, 'pipeline'), { recursive: true, force: true });
  rmSync(join(root, '.ralph-state'), { recursive: true, force: true });

  const record = { ...newRecord('pipeline', null), epoch: input.epoch, flags: { project: input.projectFolder } };
  const view = { phases: [], progress: () => record.progress };
  const agentEnvironments = [...config.team.profiles.values()].map(({ env }) => env ?? {});
  const mask = createMask([process.env, ...agentEnvironments], secrets);
  const session = new Session({ location, record, view, listener, signal, mask, secrets });
  // A note's id becomes a file name, so it must not contain a path.
  for (const note of input.notes) saveNote(session.folder, { ...note, id: note.id.replace(/[^\w-]/g, '') });
  return session;
}
