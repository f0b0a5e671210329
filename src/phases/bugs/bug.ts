import type { ReviewState } from '../../reviewers/loop.ts';
import type { Opening, RunOf } from '../../runs/run.ts';
import type { Attachment } from '../../state/attachments.ts';
import { renderDecisions } from '../../state/decisions.ts';
import { newRecord, type RunRecord } from '../../state/record.ts';
import { nothingToResume, wasRefused } from '../../state/runs.ts';
import type { Session } from '../../state/session.ts';
import { fenced, fillDocument } from '../../system/markdown.ts';
import { oneLine } from '../../system/text.ts';
import type { BenchState, TestBench } from '../bench/index.ts';
import type { CycleState } from '../cycle/cycle.ts';
import { benchBesidePipeline } from '../pipeline/planned-run.ts';

/** What `fix` and `diagnose` share: the user's report, and the way into a run. */

/** An `@file`. A folder has no content. */
export interface Exhibit {
  path: string;
  content?: string;
}

export interface BugRequest {
  text: string;
  exhibits: Exhibit[];
  fresh: boolean;
}

export interface BugData {
  text: string;
  exhibits?: Attachment<Exhibit[]>;
  bench: BenchState;
  cycle?: CycleState;
  review?: ReviewState;
  /** The tries or the rounds ran out, so the next start grants more. */
  isExhausted?: boolean;
  landed?: { commit: string; subject: string };
}

export interface BugRun<Data extends BugData = BugData> extends Omit<RunOf<Data>, 'session'> {
  session: Pick<Session<Data>, keyof Session<Data>>;
  data: Data;
  bench: TestBench;
}

/** The same words go on with an unfinished run, as does `resume`, which has no request. Any others start a new one. */
export function openBug<Data extends BugData>(
  kind: 'fix' | 'diagnose',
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
  if (begun?.data.text === request.text) return { record: begun };
  const notices = begun ? [`The unfinished ${kind} run is put aside: ${oneLine(begun.data.text, 80)}`] : [];
  return { record: newRecord(kind, newData({ text: request.text, bench: {} })), strays: [], notices };
}

export function keepExhibits({ data, attachments }: BugRun['session'], request: BugRequest | undefined): void {
  if (request?.exhibits.length) data.exhibits = attachments.put(request.exhibits);
}

export function exhibitsOf({ session, data }: BugRun): Exhibit[] {
  return data.exhibits ? session.attachments.get(data.exhibits) : [];
}

/** Before any model is paid, there must be tests that can run. */
export async function prepareBugRun<Data extends BugData>(run: RunOf<Data>): Promise<BugRun<Data>> {
  const { session } = run;
  const { data } = session;
  const bench = benchBesidePipeline(run, data.bench);
  bench.requireCommands('a fix begins with a test');
  session.notice('info', `Test command: ${bench.description}`);
  if (!data.landed) await bench.baseline();
  return { ...run, data, bench };
}

/** What stands in for a plan's overview in every prompt. */
export function renderBugContext(run: BugRun): string {
  const exhibits = exhibitsOf(run).map(
    ({ path, content }) => `### ${path}\n\n${fenced(content) || '(see it in place)'}`,
  );
  return fillDocument('bug-context', {
    exhibits: exhibits.join('\n\n'),
    decisions: renderDecisions(run.session.record.decisions),
  });
}
