import { isUtf8 } from 'node:buffer';
import type { AttachedFile } from '../../../../src/agents/port.ts';
import type { Task } from '../../../../src/runs/task.ts';
import { activeNotes } from '../../../../src/state/notes.ts';
import { type Handover, mapStrings } from '../payloads.ts';

/** All that a worker is told. The run's secrets are masked in it, as they would be in a prompt. */
export function describeHandover({ run, input, options }: Task, section: string, files: AttachedFile[]): Handover {
  const { session, caller, prompts, settings, branch, workspace } = run;
  const { mask } = session;
  const { team, job, ...rest } = input;
  return {
    input: { ...rest, job: mapStrings(job, mask) },
    calls: caller.dispatcher.store.ofSection(section),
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
