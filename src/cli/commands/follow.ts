import { follow } from '../../follow/index.ts';
import { addressOf, requireGh } from '../../github/gh.ts';
import type { Flags } from '../../runs/run.ts';
import { findSeriesHolder, seriesFolderOf } from '../../runs/series.ts';
import { acquireLock } from '../../state/lock.ts';
import { type Ending, stateAfter } from '../../state/session.ts';
import { asStop, UsageError } from '../../system/errors.ts';
import type { CommandInput } from '../input.ts';
import { notify } from '../running/notify.ts';
import { invokeSeries } from '../running/series.ts';
import { DEFAULT_ROUNDS } from '../usage/merging.ts';

/** `earlier` are the flags of the run that `resume` goes on with. */
export default function followCommand({ args, options }: CommandInput, earlier: Flags = {}): Promise<number> {
  const rounds = Number(options.maxRounds ?? DEFAULT_ROUNDS);
  if (!Number.isInteger(rounds) || rounds < 1)
    throw new UsageError(`--max-rounds is "${options.maxRounds}".`, 'Give it a whole number, 1 or more.');

  return invokeSeries(['follow', ...args].join(' '), options, async (typed) => {
    const series = { ...typed, flags: { ...earlier, ...typed.flags } };
    const { location, signal } = series;
    const settings = series.resolveSettings(series.flags);
    const holder = findSeriesHolder(location, 'follow');
    if (holder) {
      const remedy = 'Wait for it, or end it with `angry-ralph cancel`.';
      throw new UsageError(`\`follow\` is running here already, as pid ${holder.pid}.`, remedy);
    }
    requireGh('`follow`');
    const address = await addressOf({ cwd: location.root, signal }, 'pr', ...args);
    const unlock = acquireLock(seriesFolderOf(location, 'follow'), 'follow');
    return async () => {
      const ending: Ending = await follow(series, address, rounds).catch(asStop).finally(unlock);
      const { exitCode: exit_code, message, remedy } = ending;
      const about = { run: '', kind: 'follow', root: location.root, pull_request: address.href };
      const news = { ...about, state: stateAfter(exit_code), exit_code, message, remedy };
      const fault = settings.notify && (await notify(settings.notify, news, signal));
      if (fault) series.say(fault, 'warning');
      return ending;
    };
  });
}
