import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Invocation, Opening } from '../../runs/run.ts';
import { Attachments } from '../../state/attachments.ts';
import { newRecord, type RunRecord } from '../../state/record.ts';
import { PIPELINE_FILE, runFolderOf } from '../../state/store.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { isInside, unlessMissing } from '../../system/files.ts';
import { exists } from '../../system/workspace/file-backup.ts';
import { readSpec } from './reconcile.ts';
import {
  LEFTOVER_PATHS,
  type Leftover,
  prepareSalvage,
  readLeftover,
  type Salvage,
  salvagedRecord,
} from './salvage.ts';
import { newPipelineData, type PipelineData } from './state.ts';

export interface PipelineRequest {
  command: 'run' | 'architect' | 'review' | 'execute' | 'resume';
  /** An absolute path. Only `run` and `architect` have one. */
  spec?: string;
  fresh?: boolean;
  rebuild?: string;
}

export type PipelineOpening = Opening<PipelineData> & { salvage?: Salvage };
type Stored = RunRecord<PipelineData>;

/** Decides between resuming, starting anew, and salvaging a run that has no record. */
export async function openPipeline(
  invocation: Invocation,
  request: PipelineRequest,
  readStored: () => Stored | undefined,
): Promise<PipelineOpening> {
  const { root } = invocation.location;
  const { spec, fresh } = request;
  if (spec && fresh) return startAnew(root, spec);
  const leftover = readLeftover(root);
  const stored = readStored();
  if (stored)
    return spec && (await prefersNewRun(invocation, stored, spec)) ? startAnew(root, spec) : { record: stored };
  if (leftover) return salvage(root, leftover, spec);
  if (spec) return startAnew(root, spec);
  throw new UsageError(
    'There is no run here to go on with.',
    'Start one with `angry-ralph <spec>`, or plan one with `angry-ralph architect <spec>`.',
  );
}

function startAnew(root: string, spec: string, notices: string[] = []): PipelineOpening {
  readSpec(spec);
  const strays = exists(join(root, PIPELINE_FILE)) ? LEFTOVER_PATHS : [];
  return { record: newRecord('pipeline', newPipelineData(nameOf(root, spec))), strays, notices };
}

async function prefersNewRun(
  { location, prompter, flags }: Invocation,
  stored: Stored,
  spec: string,
): Promise<boolean> {
  const { data, state, usage, end } = stored;
  const isSameFile = data.specFile === nameOf(location.root, spec);
  if (usage.calls === 0 && !data.plan) return !isSameFile || end?.exitCode === EXIT.usage;
  if (state === 'complete') {
    const attachments = new Attachments(join(runFolderOf(location, 'pipeline'), 'attachments'));
    return !isSameFile || !data.spec || attachments.get(data.spec) !== readSpec(spec);
  }

  const unfinished = `An unfinished run of ${data.specFile} stands in its ${data.phase} phase.`;
  if (prompter && !flags.auto) {
    const options = [isSameFile ? 'Resume it' : 'Keep it, and stop', 'Archive it and start fresh'];
    if ((await prompter.ask({ text: unfinished, options, isChoice: true })) === options[1]) return true;
  }
  if (isSameFile) return false;
  readSpec(spec);
  throw new UsageError(
    unfinished,
    'Finish it with `angry-ralph resume`, or add --fresh to archive it and start this spec.',
  );
}

async function salvage(root: string, leftover: Leftover | 'unreadable', spec?: string): Promise<PipelineOpening> {
  if (leftover === 'unreadable') {
    throw new UsageError(
      `${PIPELINE_FILE} is damaged, and there is no record to rebuild it from.`,
      'Run `angry-ralph <spec> --fresh` to archive what is left and start anew. Commits are not touched.',
    );
  }
  const leftSpec = resolve(root, leftover.spec_file.replace(/^@/, ''));
  const whose = leftover.version === undefined ? 'the original angry-ralph plugin' : 'a run whose record is gone';
  const isOtherSpec = spec !== undefined && basename(spec) !== basename(leftSpec);
  if (spec && isOtherSpec && leftover.current_phase === 'complete') return startAnew(root, spec);
  const prepared = await prepareSalvage(root, leftover);
  if (typeof prepared === 'string') {
    return startAnew(root, spec ?? leftSpec, [`What ${whose} left cannot be continued, and is archived. ${prepared}`]);
  }
  if (isOtherSpec) {
    throw new UsageError(
      `An unfinished run of ${leftover.spec_file} was left by ${whose}.`,
      'Finish it with `angry-ralph resume`, or add --fresh to archive it and start this spec.',
    );
  }
  const record = salvagedRecord(prepared, nameOf(root, spec ?? leftSpec));
  return { record, salvage: prepared, notices: [`Going on from the plan and the commits of ${whose}.`] };
}

function nameOf(root: string, spec: string): string {
  const path = join(unlessMissing(() => realpathSync(dirname(spec))) ?? dirname(spec), basename(spec));
  return isInside(root, path) ? relative(root, path) : path;
}
