import { isUtf8 } from 'node:buffer';
import type { AttachedFile } from '../../../../src/agents/port.ts';
import type { Task } from '../../../../src/runs/task.ts';
import { activeNotes } from '../../../../src/state/notes.ts';
import { type Handover, mapStrings, withoutSecrets } from '../payloads.ts';

/** All that a worker is told. The run's secrets are masked in it, as they would be in a prompt. */
export async function describeHandover(task: Task, section: string, files: AttachedFile[]): Promise<Handover> {
  const { run, input, options } = task;
  const { session, caller, prompts, settings, branch, workspace } = run;
  const { mask } = session;
  const { team, job, ...rest } = input;
  const work = { state: input.state, calls: caller.dispatcher.store.ofSection(section) };
  const { state, calls } = await withoutSecrets(branch.git, session.secrets, work);
  return {
    input: { ...rest, state, job: mapStrings(job, mask) },
    calls,
    epoch: session.record.epoch,
    branch: branch.name,
    folder: settings.project,
    inputs: [...workspace.options.inputs(session.location.root)],
    notes: mapStrings(activeNotes(session.folder), mask),
    prompts: mapStrings([...prompts.overrides], mask),
    files: files.map(({ name, origin, bytes }) => ({
      name,
      origin,
      base64: Buffer.from(isUtf8(bytes) ? mask(bytes.toString()) : bytes).toString('base64'),
    })),
    hasScenarios: options.scenarios !== undefined,
  };
}
