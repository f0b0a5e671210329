import { join } from 'node:path';
import type { Opening } from '../../runs/run.ts';
import { newRecord, type RunRecord } from '../../state/record.ts';
import { nothingToResume } from '../../state/runs.ts';
import { statOf } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import { fillDocument } from '../../system/markdown.ts';
import { listed } from '../../system/text.ts';
import { LOOP_DEFAULTS } from '../defaults.ts';
import { noIterations } from '../driver.ts';
import { noticeBareFileName, readSource, type Source } from '../source.ts';
import type { WorkData } from './state.ts';
import { FILES, OUTPUTS, readEnvValue, StateFolder } from './state-folder.ts';

export const OBJECTIVE = { label: 'objective' };
export const ACCEPTANCE = { label: 'acceptance file', mayBeEmpty: true };

/** Paths are absolute. */
export interface WorkRequest {
  cwd: string;
  resume: boolean;
  reclaimLock?: boolean;
  stateDir?: string;
  objective?: Source;
  acceptance?: Required<Source>;
  feedbackFile?: string;
}

export interface WorkOpening extends Opening<WorkData> {
  /** Readies the state folder. Nothing in it is touched until its lock is held. */
  prepareFolder(): void;
}

export function openWork(
  stored: () => RunRecord<WorkData> | undefined,
  request: WorkRequest,
  root: string,
): WorkOpening {
  const { cwd, stateDir = join(cwd, LOOP_DEFAULTS.state_dir), resume } = request;
  const record = resume ? stored() : undefined;
  if (record && record.data.stateDir === (request.stateDir ?? record.data.stateDir)) return resumed(record, request);
  const folder = new StateFolder(stateDir);
  checkStateFolder(folder, request, root);
  if (resume && !folder.has(OUTPUTS.state)) throw nothingToResume('work');
  return resume ? adopted(folder, request) : started(folder, request);
}

/** The state folder gets a .gitignore of `*`, which would hide any project files in it from git. */
function checkStateFolder(folder: StateFolder, request: WorkRequest, root: string): void {
  const refusal = (reason: string) =>
    new UsageError(
      `--state-dir ${folder.root} cannot be used: ${reason}.`,
      `Name a folder of its own, such as ${LOOP_DEFAULTS.state_dir}.`,
    );
  if (isInside(folder.root, request.cwd) || statOf(folder.root)?.isFile())
    throw refusal("it must be a folder that holds nothing but the loop's files");
  if (request.stateDir === undefined || !isInside(root, folder.root)) return;
  const named = [request.objective?.file, request.acceptance?.file, request.feedbackFile].flatMap((file) => file ?? []);
  const foreign = folder.foreignEntries(named);
  if (foreign.length > 0) throw refusal(`git would then ignore all of it, and it holds ${listed(foreign, 3)}`);
}

function resumed(record: RunRecord<WorkData>, { objective, acceptance, feedbackFile }: WorkRequest): WorkOpening {
  const { data } = record;
  const folder = new StateFolder(data.stateDir);
  if (objective) data.objective = { file: folder.path(FILES.objective), ...objective };
  data.acceptance = acceptance ?? data.acceptance;
  data.feedbackFile = feedbackFile ?? data.feedbackFile;
  return { record, prepareFolder: () => objective && folder.write(FILES.objective, objective.text) };
}

function started(folder: StateFolder, request: WorkRequest): WorkOpening {
  const objective = request.objective ?? ownObjective(folder);
  const isAnother = folder.read(FILES.objective)?.trim() !== objective.text.trim();
  const earlierEnd = statOf(folder.path(OUTPUTS.state))?.mtimeMs ?? 0;
  const isNamed = (path: string) => [request.acceptance?.file, request.feedbackFile].includes(path);
  // What steered an earlier run towards another objective must not steer this one, unless it was written for it.
  const isLeftOver = (name: string) =>
    isAnother && !isNamed(folder.path(name)) && (statOf(folder.path(name))?.mtimeMs ?? 0) <= earlierEnd;
  const leftOver = [FILES.acceptance, FILES.feedback].filter(isLeftOver);
  const acceptance = request.acceptance ?? ownAcceptance(folder, leftOver.includes(FILES.acceptance));
  const isMirrored = acceptance.file !== folder.path(FILES.acceptance);
  const displaced = [...leftOver, ...(isAnother ? [FILES.objective] : []), ...(isMirrored ? [FILES.acceptance] : [])];
  const record = newWorkRecord(folder, { ...request, objective, acceptance });
  const isUnfinished = folder.has(OUTPUTS.state) && !folder.has(OUTPUTS.complete);
  const archived = isUnfinished ? ['An unfinished run was archived. To go on with one instead, use --resume.'] : [];
  const notices = [...archived, ...noticeBareFileName(objective, request.cwd)];
  return { record, notices, prepareFolder: () => folder.archive([...displaced, FILES.stop]) };
}

/** Resumes from a state folder that has no record: the ralph-wiggum-codex runner's, or an earlier --state-dir. */
function adopted(folder: StateFolder, request: WorkRequest): WorkOpening {
  const state = folder.read(OUTPUTS.state);
  const named = (key: string) => {
    const path = readEnvValue(state, key);
    return path && statOf(path)?.isFile() ? path : undefined;
  };
  const objectiveFile = named('OBJECTIVE_FILE');
  const acceptanceFile = named('ACCEPTANCE_FILE');
  const record = newWorkRecord(folder, {
    ...request,
    objective: request.objective ?? (objectiveFile ? readSource(objectiveFile, OBJECTIVE) : ownObjective(folder)),
    acceptance: request.acceptance ?? (acceptanceFile ? readSource(acceptanceFile, ACCEPTANCE) : ownAcceptance(folder)),
    feedbackFile: request.feedbackFile ?? named('FEEDBACK_FILE'),
  });
  const iteration = Math.trunc(Number(readEnvValue(state, 'ITERATION'))) || 0;
  record.data.finished = Math.max(0, iteration - 1);
  record.data.reviewFeedback = folder.read(OUTPUTS.reviewFeedback) ?? '';
  const notice = `Going on from the files in ${folder.root}. Limits, scope and validation come from this command's flags.`;
  const { objective } = request;
  return { record, notices: [notice], prepareFolder: () => objective && folder.write(FILES.objective, objective.text) };
}

function newWorkRecord(
  folder: StateFolder,
  { cwd, objective, acceptance, feedbackFile }: WorkRequest & Required<Pick<WorkRequest, 'objective' | 'acceptance'>>,
): RunRecord<WorkData> {
  return newRecord('work', {
    ...noIterations(cwd),
    stateDir: folder.root,
    objective: { file: folder.path(FILES.objective), ...objective },
    acceptance,
    feedbackFile,
    hasChanged: false,
    history: [],
    reviewFeedback: '',
    autoFeedback: '',
  });
}

function ownObjective(folder: StateFolder): Source {
  if (folder.has(FILES.objective)) return readSource(folder.path(FILES.objective), OBJECTIVE);
  throw new UsageError(
    'No objective was given.',
    'Give it as text, or with --objective-file. To go on with an earlier run, add --resume.',
  );
}

function ownAcceptance(folder: StateFolder, isLeftOver = false): Required<Source> {
  const file = folder.path(FILES.acceptance);
  const isWritten = folder.has(FILES.acceptance) && !isLeftOver;
  return isWritten ? readSource(file, ACCEPTANCE) : { file, text: fillDocument('work-acceptance', {}) };
}
