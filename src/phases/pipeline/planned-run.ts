import { type CommandsState, RunCommands } from '../../runs/commands.ts';
import type { Run } from '../../runs/run.ts';
import { readRecord } from '../../state/record.ts';
import { type AnySession, Session } from '../../state/session.ts';
import { runFolderOf } from '../../state/store.ts';
import { createMask } from '../../system/secrets.ts';
import { type PipelineData, type PlannedRun, planOf } from './state.ts';

/** Read-only access to the pipeline, for other kinds of run. */

/** Undefined unless a pipeline with a plan exists. */
export function readPlannedRun({ location, signal }: Pick<AnySession, 'location' | 'signal'>): PlannedRun | undefined {
  const record = readRecord<PipelineData>(runFolderOf(location, 'pipeline'));
  if (!record?.data.plan) return undefined;
  const view = { phases: [], progress: () => record.progress };
  const mask = createMask([process.env]);
  return { session: new Session({ location, record, view, listener: () => undefined, signal, mask }) };
}

/** The pipeline may know the test and setup commands where nothing else does, and which tests need the running app. */
export function commandsWithPlanDefaults(run: Run, state: CommandsState): RunCommands {
  const planned = readPlannedRun(run.session);
  state.served ??= planned?.session.data.commands.served;
  return new RunCommands(run, state, () => planned && planOf(planned));
}
