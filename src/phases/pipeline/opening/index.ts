import { basename, join, resolve } from 'node:path';
import { refuseFinished } from '../../../plan/specs/finished.ts';
import { readSpec } from '../../../plan/specs/read.ts';
import { type SpecFile, STDIN, sourcesOf } from '../../../plan/specs/spec.ts';
import type { Invocation, Opening } from '../../../runs/run.ts';
import { Attachments } from '../../../state/attachments.ts';
import { newRecord, type RunRecord } from '../../../state/record.ts';
import { PIPELINE_FILE, runFolderOf } from '../../../state/store.ts';
import { exists } from '../../../system/entries.ts';
import { EXIT, UsageError } from '../../../system/errors.ts';
import { nameOf, storedSpec } from '../documents/stored-spec.ts';
import { type NamedSpec, newPipelineData, type PipelineData } from '../state.ts';
import {
  LEFTOVER_PATHS,
  type Leftover,
  prepareSalvage,
  readLeftover,
  type Salvage,
  salvagedRecord,
} from './salvage.ts';

export interface PipelineRequest {
  command: 'run' | 'architect' | 'review' | 'execute' | 'resume';
  /** Only `run` and `architect` have one. */
  spec?: NamedSpec;
  fresh?: boolean;
  rebuild?: string;
}

export type PipelineOpening = Opening<PipelineData> & { salvage?: Salvage; files?: SpecFile[] };
type Stored = RunRecord<PipelineData>;

/** Decides between resuming, starting a new run, and salvaging a run that has no record. */
export async function openPipeline(
  invocation: Invocation,
  request: PipelineRequest,
  readStored: () => Stored | undefined,
): Promise<PipelineOpening> {
  const { root } = invocation.location;
  const { spec, fresh } = request;
  if (spec && fresh) return startNewRun(root, spec);
  const leftover = readLeftover(root);
  const stored = readStored();
  if (stored && spec && (await prefersNewRun(invocation, stored, spec))) return startNewRun(root, spec);
  if (stored) return { record: stored };
  if (leftover) return salvage(root, leftover, spec);
  if (spec) return startNewRun(root, spec);
  throw new UsageError(
    'There is no run here to go on with.',
    'Start one with `angry-ralph <spec>`, or plan one with `angry-ralph architect <spec>`.',
  );
}

function startNewRun(root: string, spec: NamedSpec, notices: string[] = []): PipelineOpening {
  const files = readSpec(root, spec.sources, spec.copies);
  refuseFinished(files);
  const filesToArchive = exists(join(root, PIPELINE_FILE)) ? LEFTOVER_PATHS : [];
  return { record: newRecord('pipeline', newPipelineData(spec.sources.join(', '))), filesToArchive, notices, files };
}

/** True if the spec names all of the run's sources. Stdin has no name, so it is compared by its first line. */
function isSameSpec(location: Invocation['location'], { data }: Stored, { sources, copies }: NamedSpec): boolean {
  const attachments = new Attachments(runFolderOf(location, 'pipeline'));
  const kept = storedSpec({ session: { data, attachments } });
  const titleOf = (files: SpecFile[]) => /\S.*/.exec(files.find(({ source }) => source === STDIN)?.text ?? '')?.[0];
  if (kept.length === 0) return data.specFile === sources.join(', ');
  const title = titleOf(kept);
  const isSameStdin = title === undefined || title === titleOf(copies);
  return isSameStdin && sourcesOf(kept).every((source) => sources.includes(source));
}

async function prefersNewRun(
  { location, prompter, flags }: Invocation,
  stored: Stored,
  spec: NamedSpec,
): Promise<boolean> {
  const { data, state, usage, end } = stored;
  const isSameFile = isSameSpec(location, stored, spec);
  if (usage.calls === 0 && !data.plan) return !isSameFile || end?.exitCode === EXIT.usage;
  if (state === 'complete') return !isSameFile;

  const unfinished = `An unfinished run of ${data.specFile} stopped in its ${data.phase} phase.`;
  if (prompter && !flags.auto) {
    const options = [isSameFile ? 'Resume it' : 'Keep it, and stop', 'Archive it and start fresh'];
    if ((await prompter.ask({ text: unfinished, options, isChoice: true })) === options[1]) return true;
  }
  if (isSameFile) return false;
  readSpec(location.root, spec.sources, spec.copies);
  throw new UsageError(
    unfinished,
    'Finish it with `angry-ralph resume`, or add --fresh to archive it and start this spec.',
  );
}

async function salvage(root: string, leftover: Leftover | 'unreadable', spec?: NamedSpec): Promise<PipelineOpening> {
  if (leftover === 'unreadable') {
    throw new UsageError(
      `${PIPELINE_FILE} is damaged, and there is no record to rebuild it from.`,
      'Run `angry-ralph <spec> --fresh` to archive what is left and start again. Commits are not touched.',
    );
  }
  const leftSpec = nameOf(root, resolve(root, leftover.spec_file.replace(/^@/, '')));
  const specFile = spec?.sources.join(', ') ?? leftSpec;
  const whose = leftover.version === undefined ? 'the original angry-ralph plugin' : 'a run whose record is gone';
  const isOtherSpec = basename(specFile) !== basename(leftSpec);
  if (spec && isOtherSpec && leftover.current_phase === 'complete') return startNewRun(root, spec);
  const prepared = await prepareSalvage(root, leftover);
  if (typeof prepared === 'string') {
    return startNewRun(root, spec ?? { sources: [leftSpec], copies: [] }, [
      `What ${whose} left cannot be continued, and is archived. ${prepared}`,
    ]);
  }
  if (isOtherSpec) {
    throw new UsageError(
      `An unfinished run of ${leftover.spec_file} was left by ${whose}.`,
      'Finish it with `angry-ralph resume`, or add --fresh to archive it and start this spec.',
    );
  }
  const record = salvagedRecord(prepared, specFile);
  return { record, salvage: prepared, notices: [`Continuing from the plan and the commits of ${whose}.`] };
}
