import { withholdToken } from '../../github/gh.ts';
import type { Series } from '../../runs/series.ts';
import type { TimedEvent } from '../../state/events.ts';
import type { Ending } from '../../state/session.ts';
import { asStop } from '../../system/errors.ts';
import { notInRepository } from '../../system/git/locate.ts';
import { formatClock, printable } from '../../system/text.ts';
import { describeEnding } from '../../ui/ending.ts';
import { describeEvent } from '../../ui/log-line.ts';
import { flagsOf } from '../config/flags.ts';
import { resolveSettings } from '../config/settings.ts';
import { type Options, resolveLocation } from '../input.ts';
import { requireOutsideSandbox } from '../sandbox.ts';
import { detach } from './invoke.ts';
import { reportToParent } from './parent.ts';
import { prepareProcess } from './process.ts';

const START_MS = 5000;

/** `summary` is for stdout, and `result` for `--json`. */
type SeriesEnding = Ending & { summary?: string; result?: object };

/** Like `invoke`, for a command that makes several runs. `prepare` reads the input and returns the work to do. */
export async function invokeSeries(
  name: string,
  options: Options,
  prepare: (series: Series) => Promise<() => Promise<SeriesEnding>>,
): Promise<number> {
  const { cwd, location } = resolveLocation(options);
  const flags = flagsOf(options);
  if (!location.gitDir) throw notInRepository(location);
  requireOutsideSandbox(location);
  if (options.detach) return detach(options);

  const warnings: string[] = [];
  const tellStarted = () => reportToParent({ warnings });
  const show = (event: TimedEvent, item?: string) => {
    if (event.type === 'run_started') setImmediate(tellStarted);
    if (event.type === 'notice' && event.level === 'warning') warnings.push(event.text);
    const line = describeEvent(event);
    if (options.json) process.stdout.write(`${JSON.stringify({ ...event, item })}\n`);
    else if (line) process.stderr.write(`${formatClock(event.time)} ${item ? `${item}: ` : ''}${printable(line)}\n`);
  };
  const work = await prepare({
    location,
    cwd,
    flags,
    show,
    signal: prepareProcess(location),
    resolveSettings: (all) => resolveSettings(location.root, all),
    say: (text, level = 'info') => show({ time: new Date().toISOString(), type: 'notice', level, text }),
  });
  withholdToken();
  // `--detach` must return even if there is nothing to run yet.
  setTimeout(tellStarted, START_MS).unref();
  const ending: SeriesEnding = await work().catch(asStop);
  const { exitCode: exit_code, message, summary, result } = ending;
  const remedy = ending.remedy?.replaceAll('`angry-ralph resume', `\`angry-ralph ${name}`);
  const ended = { type: `${name.split(' ')[0]}_ended`, exit_code, message, remedy, ...result };
  if (exit_code === 0) tellStarted();
  else reportToParent({ exit_code, message, remedy: remedy ?? '' });
  if (options.json) process.stdout.write(`${JSON.stringify(ended)}\n`);
  else if (summary) process.stdout.write(`\n${printable(summary)}\n`);
  if (!options.json || exit_code !== 0) process.stderr.write(describeEnding(ended));
  return exit_code;
}
