import { GitHub } from '../github/api.ts';
import { type Pull, readPull } from '../github/pull.ts';
import { replyTo } from '../github/threads.ts';
import { type FollowUpResult, runFollowUp } from '../phases/follow-up.ts';
import { UsageMeter } from '../runs/meter.ts';
import type { Series } from '../runs/series.ts';
import { findLockHolder } from '../state/lock.ts';
import type { Ending } from '../state/session.ts';
import { storeOf } from '../state/store.ts';
import { awakeMs, pause } from '../system/clock.ts';
import { EXIT, NeedsPerson, Paused, Rejected } from '../system/errors.ts';
import { Git } from '../system/git/git.ts';
import { bullets } from '../system/markdown.ts';
import { formatDuration, listed, oneLine, plural } from '../system/text.ts';
import { asText } from '../ui/report/markdown.ts';
import { inspectPull, type PullStatus } from './inspect.ts';
import type { Task } from './tasks.ts';

const POLL_MS = { first: 2000, longest: 60_000 };
/** CI takes a while to list a new commit's checks. */
const GRACE_MS = 120_000;
const AGAIN = 'Then run `angry-ralph resume`.';

/** Follows a pull request until its checks pass and its comments are answered, for `maxRounds` of commits at most. */
export async function follow(series: Series, address: URL, maxRounds: number): Promise<Ending> {
  const { location, signal, flags } = series;
  const said = new Set<string>();
  const sayOnce = (text: string) => {
    if (!said.has(text)) series.say(text);
    said.add(text);
  };
  const { maxWaitMs } = series.resolveSettings(flags).calls;
  const github = new GitHub(address, { cwd: location.root, signal, maxWaitMs, say: series.say });
  const meter = new UsageMeter();
  const refused = new Map<string, string>();
  const seen = new Set<string>();
  const unsolved: string[] = [];
  let wait = { head: '', since: 0, pollMs: 0 };

  let rounds = 0;
  for (;;) {
    const pull = await readPull(github, Number(address.pathname.split('/')[4]));
    if (pull.state !== 'open')
      return { exitCode: EXIT.done, message: `${pull.html_url} is ${pull.merged ? 'merged' : 'closed'}.` };
    const status = await inspectPull(series, github, pull);
    const { head, checks, update, tasks } = status;
    for (const url of status.ignored) sayOnce(`Ignored, since its author has no write access: ${url}`);
    for (const { name } of checks) seen.add(name);

    // Merging a base that keeps moving must not use up the last round by itself.
    const roundsForUpdate = tasks.length === 0 ? maxRounds - 1 : maxRounds;
    const mayUpdate = update && (rounds === 0 || rounds < roundsForUpdate);
    const todo = [...(mayUpdate ? [update] : []), ...tasks].filter(({ key }) => !refused.has(key));
    if (todo.length > 0) {
      rounds += 1;
      if (rounds > maxRounds) {
        const left = bullets(todo.map(({ title }) => title));
        throw new Rejected(`After ${plural(maxRounds, 'round')}, this is left to do:\n${left}`, `Look at it. ${AGAIN}`);
      }
      for (const task of todo) {
        series.say(`Round ${rounds}: ${task.title}.`);
        const outcome = await perform(series, meter, pull, task);
        if (outcome.kind === 'committed') continue;
        const reason = `${task.title}: ${oneLine(outcome.reason, 600)}`;
        refused.set(task.key, reason);
        series.say(`Nothing was changed to ${reason}`);
        if (!task.thread) continue;
        if (outcome.kind === 'failed') unsolved.push(reason);
        const opening =
          outcome.kind === 'declined' ? 'Not changed.' : 'Not changed: no attempt passed the gates and review.';
        await replyTo(github, task.thread, `${opening} ${asText(outcome.reason)}`);
      }
      continue;
    }

    if (wait.head !== head) wait = { head, since: awakeMs(), pollMs: POLL_MS.first };
    const waitedMs = awakeMs() - wait.since;
    const pending = checks.filter(({ state }) => state === 'pending').map(({ name }) => name);
    const isEarly = waitedMs < Math.min(GRACE_MS, maxWaitMs) && (await lacksChecks(series, status, seen));
    if (pending.length === 0 && !isEarly) {
      const remaining = update ? [update, ...tasks] : tasks;
      const left = remaining.filter(({ thread }) => !thread).flatMap(({ key }) => refused.get(key) ?? []);
      return conclude(pull, status, [...left, ...unsolved], seen.size > 0);
    }
    if (waitedMs >= maxWaitMs)
      throw new Paused(
        `Still running after ${formatDuration(waitedMs)}: ${listed(pending)}.`,
        `Wait for that. ${AGAIN}`,
      );
    sayOnce(`Waiting for the checks of ${head.slice(0, 7)}.`);
    await pause(wait.pollMs, signal);
    wait.pollMs = Math.min(wait.pollMs * 2, POLL_MS.longest);
  }
}

/** The checkout's lock is held only for this, so the user may make runs of their own in between. */
async function perform(series: Series, meter: UsageMeter, pull: Pull, task: Task): Promise<FollowUpResult> {
  const { location, cwd, signal } = series;
  const need = { ...(await task.describe()), title: task.title, pullRequest: pull.html_url, branch: pull.head.ref };
  const isBusy = () => findLockHolder(storeOf(location));
  if (isBusy()) series.say('Waiting for the other run in this checkout to end.');
  while (isBusy()) await pause(POLL_MS.first, signal);
  const count = meter.listen();
  const resolveSettings: Series['resolveSettings'] = (all) => {
    const settings = series.resolveSettings(all);
    return { ...settings, calls: { ...settings.calls, budget: { ...settings.calls.budget, spent: meter.spent } } };
  };
  const flags = { ...series.flags, branch: need.branch, auto: true };
  const listener: typeof count = (event) => {
    count(event);
    series.show(event);
  };
  return runFollowUp({ location, cwd, signal, flags, resolveSettings, listener }, need);
}

async function lacksChecks({ location }: Series, { head, checks }: PullStatus, seen: Set<string>): Promise<boolean> {
  if ([...seen].some((name) => !checks.some((check) => check.name === name))) return true;
  return checks.length === 0 && Boolean(await new Git(location.root).resolve(`${head}:.github/workflows`));
}

function conclude(
  { html_url, base }: Pull,
  { head, checks, update }: PullStatus,
  left: string[],
  hadChecks: boolean,
): Ending {
  const stopped = checks.filter(({ state }) => state === 'stopped');
  const problems = [
    ...left,
    ...stopped.map(({ name }) => `run the check ${name} again: it was cancelled, or needs approval`),
    ...(hadChecks && checks.length === 0 ? [`start the checks: none has reported on ${head.slice(0, 7)}`] : []),
  ];
  if (problems.length > 0) throw new NeedsPerson(`${html_url} needs you to:\n${bullets(problems)}`, AGAIN);
  const passed = checks.length > 0 ? `${plural(checks.length, 'check')} passed` : 'no check has reported';
  const moved = update ? ` ${base.ref} has moved again since.` : '';
  const message = `Done: on ${html_url}, ${passed} and no comment waits for an answer.${moved} Merging is up to you.`;
  return { exitCode: EXIT.done, message };
}
