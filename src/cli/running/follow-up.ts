import type { Invocation } from '../../runs/run.ts';
import type { Settings } from '../../runs/settings.ts';
import type { TimedEvent } from '../../state/events.ts';
import type { Prompter } from '../../state/questions.ts';
import type { RunKind } from '../../state/store.ts';
import { asStop, EXIT } from '../../system/errors.ts';
import { locate } from '../../system/git/locate.ts';
import { chooseRun } from '../chosen-run.ts';
import { type Notification, notify } from './notify.ts';

/** A shorter wait is only a retry, and not worth a notification. */
const LONG_WAIT_MS = 300_000;

type Ended = Extract<TimedEvent, { type: 'run_ended' }>;

/**
 * Wraps a run with `--pr` and `notify`.
 * The `run_ended` event is held back until both are done, so that it stays the last event and has the final exit code.
 */
export async function withFollowUp(
  start: (invocation: Invocation) => Promise<number>,
  invocation: Invocation,
): Promise<number> {
  const { location, listener, prompter, signal } = invocation;
  const say = (level: 'info' | 'warning', text: string) =>
    listener({ time: new Date().toISOString(), type: 'notice', level, text });
  const seen: { settings?: Settings; wantsPr?: boolean; run?: { run: string; kind: RunKind }; ended?: Ended } = {};
  const sent: Promise<string | undefined>[] = [];
  const tell = (news: Omit<Notification, 'run' | 'kind' | 'root'>) => {
    if (seen.settings?.notify && seen.run)
      sent.push(notify(seen.settings.notify, { ...news, ...seen.run, root: location.root }, signal));
  };

  const exitCode = await start({
    ...invocation,
    resolveSettings(flags) {
      seen.settings = invocation.resolveSettings(flags);
      return seen.settings;
    },
    async beforeCommitting({ pr, branch }) {
      seen.wantsPr = pr;
      if (pr) await (await import('./pull-request.ts')).checkPullRequest(location.root, branch, signal);
    },
    prompter: prompter && announcing(prompter, (message) => tell({ state: 'waiting', message })),
    listener(event) {
      if (event.type === 'run_started') seen.run = { run: event.run, kind: event.kind };
      if (event.type === 'wait_started' && Date.parse(event.until) - Date.now() >= LONG_WAIT_MS)
        tell({ state: 'limited', message: `Waiting for ${event.agent} until ${event.until}: ${event.reason}` });
      if (event.type === 'run_ended') seen.ended = event;
      else listener(event);
    },
  }).catch((error) => {
    const { exitCode: exit_code, message, remedy } = asStop(error);
    tell({ state: 'failed', exit_code, message, remedy });
    throw error;
  });
  if (!seen.ended) return exitCode;

  let { ended } = seen;
  let url: string | undefined;
  if (seen.wantsPr && ended.state === 'complete') {
    try {
      const repository = locate(location.root);
      const { openPullRequest } = await import('./pull-request.ts');
      url = await openPullRequest(repository, chooseRun(repository, { kind: seen.run?.kind }), signal);
      ended = { ...ended, pull_request: url, summary: `${ended.summary ?? ''}\nPull request: ${url}`.trimStart() };
    } catch (error) {
      const { exitCode: code, message, remedy } = asStop(error);
      const exit_code = signal.aborted ? code : EXIT.waiting;
      ended = { ...ended, exit_code, message: `The run is complete, with no pull request. ${message}`, remedy };
    }
  } else if (seen.wantsPr && ended.state === 'failed') {
    say('info', 'Nothing was pushed, since the run failed. `angry-ralph report --pr` opens a draft of what landed.');
  }
  const { state, exit_code, message, remedy } = ended;
  tell({ state: exit_code === EXIT.waiting ? 'waiting' : state, exit_code, message, remedy, pull_request: url });
  for (const fault of new Set(await Promise.all(sent))) if (fault) say('warning', fault);
  listener(ended);
  return ended.exit_code;
}

/** Questions come in bursts, and a person who has just answered one is still there. */
function announcing(prompter: Prompter, tell: (message: string) => void): Prompter {
  let answeredAt = 0;
  return {
    show: (text) => prompter.show(text),
    edit: (file) => prompter.edit(file),
    ask(question) {
      if (Date.now() - answeredAt > 10_000) tell(`Waiting for your answer: ${question.text}`);
      return prompter.ask(question).finally(() => {
        answeredAt = Date.now();
      });
    },
  };
}
