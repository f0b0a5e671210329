import { isUtf8 } from 'node:buffer';
import { hostname } from 'node:os';
import { basename } from 'node:path';
import type { AttachedFile } from '../../../../src/agents/port.ts';
import type { Task } from '../../../../src/runs/task.ts';
import { activeNotes } from '../../../../src/state/notes.ts';
import { hashOf } from '../../../../src/system/hash.ts';
import type { Mask } from '../../../../src/system/secrets.ts';
import type { Exchange } from '../exchange.ts';
import { type SectionInput, treesOfCheckpoint } from '../payloads.ts';
import type { BuildRequest } from '../protocol.ts';
import { mapStrings, withoutSecrets } from '../redact.ts';

/** Pushes all that a worker needs to build the task, and returns the request that points to it. */
export async function pushSectionInput(
  task: Task,
  attachments: AttachedFile[],
  exchange: Exchange,
  refPrefix: string,
): Promise<BuildRequest> {
  const { session, branch, workspace } = task.run;
  const input = await withoutSecrets(branch.git, session.secrets, sectionInputOf(task, attachments));
  return {
    projectId: hashOf(hostname() + workspace.options.repository.commonDir, 12),
    projectName: basename(session.location.root),
    runId: session.record.id,
    refPrefix,
    inputCommit: await exchange.put(refPrefix, input, treesOfCheckpoint(input.checkpoint), task.state.baseCommit),
  };
}

/** The run's secrets are masked, as they would be in a prompt. */
function sectionInputOf(task: Task, attachments: AttachedFile[]): SectionInput {
  const { session, caller, prompts, settings, branch, workspace } = task.run;
  const { mask } = session;
  const { team, job, state, ...build } = task.input;
  const calls = caller.dispatcher.store.ofSection(job.label);
  return {
    build: { ...build, job: mapStrings(job, mask) },
    checkpoint: { state, calls },
    epoch: session.record.epoch,
    branch: branch.name,
    projectFolder: settings.project,
    protectedPaths: [...workspace.options.inputs(session.location.root)],
    notes: mapStrings(activeNotes(session.folder), mask),
    prompts: mapStrings([...prompts.overrides], mask),
    attachments: attachments.map((file) => encodeAttachment(file, mask)),
    hasScenarios: task.options.scenarios !== undefined,
  };
}

function encodeAttachment({ name, origin, bytes }: AttachedFile, mask: Mask) {
  const content = isUtf8(bytes) ? mask(bytes.toString()) : bytes;
  return { name, origin, base64: Buffer.from(content).toString('base64') };
}
