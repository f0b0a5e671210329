import type { BuildState } from '../../build/state.ts';
import { listUncommitted, warnOfUncommittedChanges } from '../../runs/announce.ts';
import type { CommandsState, RunCommands } from '../../runs/commands.ts';
import { followBranch } from '../../runs/project.ts';
import type { Opening, Run, RunOf } from '../../runs/run.ts';
import type { Attachment } from '../../state/attachments.ts';
import { renderDecisions } from '../../state/decisions.ts';
import { newRecord, type RunRecord } from '../../state/record.ts';
import { nothingToResume, wasRefused } from '../../state/runs.ts';
import type { RunView, Session } from '../../state/session.ts';
import type { RunKind } from '../../state/store.ts';
import { captureEverything, scratchCommit } from '../../system/git/trees.ts';
import { fenced, fillDocument } from '../../system/markdown.ts';
import { oneLine } from '../../system/text.ts';
import { commandsWithPlanDefaults } from '../pipeline/planned-run.ts';

/** What `do`, `fix` and `diagnose` share: the user's request, and how their runs start. */

/** A file that the request names with `@`. A folder has no content. */
export interface ReferencedFile {
  path: string;
  content?: string;
}

export interface BugRequest {
  text: string;
  files: ReferencedFile[];
  fresh: boolean;
  uncommitted: boolean;
}

export interface BugData {
  text: string;
  /** The referenced files. Stored records fix this name. */
  exhibits?: Attachment<ReferencedFile[]>;
  commands: CommandsState;
  /** With `--uncommitted`: a commit on no branch that holds the checkout's files, and the files that the fix changed there. */
  uncommitted?: { commit?: string; fixed?: string[] };
  build?: BuildState;
  landed?: { commit: string; subject: string };
}

export type BugRun<Data extends BugData = BugData> = Run & {
  session: Pick<Session<Data>, keyof Session<Data>>;
  data: Data;
  commands: RunCommands;
};

export function isFixed({ landed, uncommitted }: BugData): boolean {
  return Boolean(landed ?? uncommitted?.fixed);
}

/** Continues an unfinished run on `resume` (no request) or if the text is the same. Otherwise starts a new run. */
export function openBug<Data extends BugData>(
  kind: RunKind,
  request: BugRequest | undefined,
  readStored: () => RunRecord<Data> | undefined,
  newData: (common: BugData) => Data,
): Opening<Data> {
  const stored = request?.fresh ? undefined : readStored();
  if (!request) {
    if (stored) return { record: stored };
    throw nothingToResume(kind);
  }
  // A run that was refused has nothing to keep, and its flags may be what was wrong.
  const begun = stored && stored.state !== 'complete' && !wasRefused(stored) ? stored : undefined;
  if (begun?.data.text === request.text && Boolean(begun.data.uncommitted) === request.uncommitted)
    return { record: begun };
  const notices = begun ? [`The unfinished ${kind} run is set aside: ${oneLine(begun.data.text, 80)}`] : [];
  const data = newData({ text: request.text, commands: {}, uncommitted: request.uncommitted ? {} : undefined });
  return { record: newRecord(kind, data), filesToArchive: [], notices };
}

export function storeReferencedFiles(session: BugRun['session'], request: BugRequest | undefined): void {
  if (!request?.files.length) return;
  session.data.exhibits = session.attachments.put(request.files);
  session.inheritPermissions(request.files.map(({ path }) => path));
}

export function referencedFilesOf({ session, data }: BugRun): ReferencedFile[] {
  return data.exhibits ? session.attachments.get(data.exhibits) : [];
}

/** Checks that the tests can run before any model is called. Only `do` works without a test command. */
export async function prepareBugRun<Data extends BugData>(run: RunOf<Data>): Promise<BugRun<Data>> {
  const { session, workspace, branch } = run;
  const { data } = session;
  const isBug = isAboutBug(run);
  if (data.uncommitted && !data.uncommitted.commit) {
    const tree = await captureEverything(branch.git, workspace.commitTree);
    const commit = await scratchCommit(branch.git, tree, 'Uncommitted changes', workspace.commit);
    await workspace.options.pins.add(commit);
    data.uncommitted.commit = commit;
  }
  if (data.uncommitted) {
    session.notice(
      'info',
      'The agents start from your uncommitted changes, so the fix goes into your files and is not committed.',
    );
  } else {
    await warnOfUncommittedChanges(
      run,
      isBug ? 'If the bug is in them, run this again with --uncommitted.' : 'Commit what the change should build on.',
    );
  }

  const bug = { ...run, data, commands: commandsWithPlanDefaults(run, data.commands) };
  await moveToBuggyCode(bug);
  await bug.commands.open();
  if (isBug) bug.commands.require('a fix begins with a test');
  if (bug.commands.description) session.notice('info', `Test command: ${bug.commands.description}`);
  await bug.commands.warnOfSkippedScenarios();
  if (!isFixed(data) && !workspace.isHostWriting) await bug.commands.baseline();
  return bug;
}

function isAboutBug({ session }: Run): boolean {
  return ['fix', 'diagnose'].includes(session.record.kind);
}

/** Brings the workspace to the code that the bug is looked for in. */
export async function moveToBuggyCode(run: BugRun): Promise<void> {
  const commit = run.data.uncommitted?.commit;
  if (!commit) await followBranch(run);
  else if (!run.workspace.isHostWriting) await run.workspace.moveTo(commit);
}

/** A hint for the error of a run that did not find the bug. */
export async function hintAtUncommitted(run: BugRun): Promise<string> {
  const mayHelp =
    isAboutBug(run) && !run.data.uncommitted && !run.workspace.isCheckout && (await listUncommitted(run)).length > 0;
  return mayHelp ? ' If the bug is in your uncommitted changes, run the command again with --uncommitted.' : '';
}

/** The context for every prompt, in place of a plan's overview. */
export function renderBugContext(run: BugRun): string {
  const files = referencedFilesOf(run).map(
    ({ path, content }) => `### ${path}\n\n${fenced(content) || '(see it in place)'}`,
  );
  return fillDocument('bug-context', {
    files: files.join('\n\n'),
    decisions: renderDecisions(run.session.record.decisions),
  });
}

/** The progress of a run that has only one phase. */
export function singlePhaseView<Data extends BugData>(phase: string): RunView<Data> {
  return { phases: [phase], progress: (data) => ({ phase: isFixed(data) ? 'complete' : phase, sections: [] }) };
}
