import { join, relative } from 'node:path';
import type { LimitFunction } from 'p-limit';
import { findPullRequest } from '../github/issues.ts';
import { remoteOf, repositoryOf } from '../github/remotes.ts';
import { runPipeline } from '../phases/pipeline/index.ts';
import type { UsageMeter } from '../runs/meter.ts';
import type { Flags, Invocation } from '../runs/run.ts';
import type { Series } from '../runs/series.ts';
import { MAX_REMOTE_SECTIONS, type Settings } from '../runs/settings.ts';
import { listRuns } from '../state/runs.ts';
import type { Ending } from '../state/session.ts';
import { asStop, EXIT } from '../system/errors.ts';
import { Git } from '../system/git/git.ts';
import { update } from '../system/update.ts';
import { readBranchReport } from '../ui/report/branch.ts';
import { openCheckout } from './checkout.ts';
import type { Intake } from './intake.ts';
import { checkoutOf, type Item } from './state.ts';

const STATES: Record<number, Item['state']> = {
  [EXIT.done]: 'done',
  [EXIT.rejected]: 'failed',
  [EXIT.usage]: 'waiting',
  [EXIT.waiting]: 'waiting',
};

/** What the items of a queue have in common. */
export interface QueueContext {
  series: Series;
  intake: Intake;
  meter: UsageMeter;
  budget: Settings['calls']['budget'];
  suiteRuns: LimitFunction;
  /** Only one item at a time may change git's list of worktrees. */
  checkouts: LimitFunction;
  /** Wraps a run with `--pr` and `notify`. */
  followUp(start: (invocation: Invocation) => Promise<number>, invocation: Invocation): Promise<number>;
  save(): void;
}

/** Starts or resumes the item's run, and records how it ended. One that was paused or stopped is pending again. */
export async function buildItem(context: QueueContext, item: Item, slot: number): Promise<Ending> {
  const { exitCode, message, remedy }: Ending = await attempt(context, item, slot).catch(asStop);
  const { location } = context.series;
  const folder = relative(location.root, checkoutOf(location, item));
  const state = STATES[exitCode] ?? 'pending';
  const forItem = remedy
    ?.replace(/(?<= )\.planning\//g, `${folder}/.planning/`)
    .replace(/`angry-ralph (resume|report --pr)/g, '`angry-ralph queue');
  update(item, { state, message, remedy: state === 'done' ? undefined : forItem });
  return { exitCode, message, remedy };
}

async function attempt(context: QueueContext, item: Item, slot: number): Promise<Ending> {
  const { series, meter } = context;
  const flags = { ...item.flags, branch: item.branch, worktree: true, jobs: 1 };
  const wantsPr = series.resolveSettings(flags).pr;
  item.pullRequest = wantsPr ? await findEarlierPullRequest(context, item) : undefined;
  if (item.pullRequest) return { exitCode: EXIT.done, message: 'It has a pull request already, and was not built.' };

  const location = await context.checkouts(() => openCheckout(series.location, item));
  const count = meter.listen();
  let ending: Ending = { exitCode: EXIT.rejected, message: 'The run gave no ending.' };
  const spec = { sources: [item.source], copies: item.files };
  await context.followUp((invocation) => runPipeline(invocation, { command: 'run', spec }), {
    location,
    flags,
    signal: series.signal,
    cwd: join(location.root, item.folder),
    resolveSettings: (all) => settingsFor(context, item, slot, all),
    listener(event) {
      count(event);
      if (event.type === 'call_finished') context.save();
      if (event.type === 'run_ended') {
        ending = { exitCode: event.exit_code, message: event.message, remedy: event.remedy };
        item.pullRequest = event.pull_request;
      }
      series.show(event, item.id);
    },
  });
  const [run] = listRuns(location);
  item.verdict = run && (await readBranchReport(location, run)).verdict;
  return ending;
}

/** The configuration is that of the user's checkout, which need not be committed. */
function settingsFor(
  { series, meter, budget, suiteRuns }: QueueContext,
  item: Item,
  slot: number,
  flags: Flags,
): Settings {
  const settings = series.resolveSettings(flags);
  const { recordTo, replayFrom } = settings.calls;
  const own = { recordTo: recordTo && join(recordTo, item.id), replayFrom: replayFrom && join(replayFrom, item.id) };
  const calls = { ...settings.calls, ...own, budget: { ...budget, spent: meter.spent } };
  const remote = settings.remote && { ...settings.remote, sections: MAX_REMOTE_SECTIONS };
  // Slot 1 stays free for the user's own runs.
  return { ...settings, calls, remote, suiteRuns, slotOffset: slot };
}

/** On a fresh clone, as in CI, only GitHub knows what has been built. */
async function findEarlierPullRequest({ series, intake }: QueueContext, item: Item): Promise<string | undefined> {
  const git = new Git(series.location.root);
  if (!/#\d+$/.test(item.source) || (await git.resolve(`refs/heads/${item.branch}`))) return undefined;
  const github = await intake.github();
  const [owner = github.owner] = (await repositoryOf(git, await remoteOf(git, item.branch)))?.split('/') ?? [];
  return findPullRequest(github, `${owner}:${item.branch}`);
}
