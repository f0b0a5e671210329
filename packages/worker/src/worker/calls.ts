import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Caller } from '../../../../src/agents/calls/caller.ts';
import { Dispatcher } from '../../../../src/agents/calls/dispatcher.ts';
import type { StoredCall } from '../../../../src/agents/calls/stored-call.ts';
import { Prompts } from '../../../../src/agents/prompts.ts';
import type { Listener } from '../../../../src/state/events.ts';
import { saveNote } from '../../../../src/state/notes.ts';
import { newRecord } from '../../../../src/state/record.ts';
import { Session } from '../../../../src/state/session.ts';
import { runFolderOf } from '../../../../src/state/store.ts';
import { createMask } from '../../../../src/system/secrets.ts';
import type { Handover } from '../payloads.ts';
import type { WorkerConfig } from './config.ts';
import type { Project } from './project.ts';

interface Section {
  handover: Handover;
  calls: readonly StoredCall[];
  listener: Listener;
  signal: AbortSignal;
}

/** Sets up the worker's own agents for one section, with a record that is thrown away afterwards. */
export function prepareCalls({ settings, team }: WorkerConfig, project: Project, section: Section) {
  const { workspace, secrets } = project;
  const { handover, calls, listener, signal } = section;
  const { root, gitDir } = workspace.options.repository;
  const location = { root, gitDir };
  for (const folder of [runFolderOf(location, 'pipeline'), join(root, '.ralph-state')])
    rmSync(folder, { recursive: true, force: true });

  const record = { ...newRecord('pipeline', null), epoch: handover.epoch, flags: { project: handover.folder } };
  const view = { phases: [], progress: () => record.progress };
  const mask = createMask([process.env, ...[...team.profiles.values()].map(({ env }) => env ?? {})], secrets);
  const session = new Session({ location, record, view, listener, signal, mask, secrets });
  for (const note of handover.notes) saveNote(session.folder, { ...note, id: note.id.replace(/[^\w-]/g, '') });

  // The run keeps the budget, and a section does not wait for this worker's usage limit.
  const policy = { ...settings.calls, budget: {}, maxLimitWaitMs: 0, recordTo: undefined, replayFrom: undefined };
  const dispatcher = new Dispatcher(session, workspace, team, policy);
  for (const call of calls) dispatcher.store.add(call);
  const prompts = new Prompts(root);
  for (const [file, text] of handover.prompts) prompts.overrides.set(file, text);
  const caller = new Caller(session, workspace, dispatcher, prompts, team);
  caller.attach(() => handover.files.map(({ base64, ...file }) => ({ ...file, bytes: Buffer.from(base64, 'base64') })));
  caller.followTestDeadline(() => handover.input.commands.timeoutMs);
  return { session, dispatcher, prompts, caller };
}
