import type { TimedEvent } from '../../state/events.ts';
import { readJournal } from '../../state/journal.ts';
import { findCurrentRun } from '../../state/runs.ts';
import type { Location } from '../../system/git/locate.ts';
import { formatClock, oneLine, printable } from '../../system/text.ts';
import { describeEvent } from '../../ui/log-line.ts';
import { printResult } from '../../ui/result.ts';
import type { Options } from '../input.ts';
import { watch } from '../watch.ts';
import { currentStatus, describeFullStatus, type FullStatus } from './current.ts';

const RECENT_EVENTS = 5;
const CLEAR_LINE = '\x1b[2K';
const CLEAR_BELOW = '\x1b[J';

/** Shows the status until the run stops. A terminal is redrawn; anything else gets the status again whenever it has changed. */
export function watchStatus(location: Location, options: Options): Promise<void> {
  const { stdout } = process;
  const redraws = stdout.isTTY && !options.json && process.env.TERM !== 'dumb';
  let shown = '';
  let linesDrawn = 0;
  return watch(async () => {
    const status = await currentStatus(location, options);
    const isRunning = [status.state, status.queue?.state].includes('running') || status.following !== undefined;
    const news = JSON.stringify({ ...status, active_ms: undefined });
    if (redraws) {
      const lines = isRunning ? liveLines(location, status) : printable(describeFullStatus(status)).split('\n');
      // Overwrite the old lines, because tmux would move a cleared screen into its history.
      const moveUp = linesDrawn > 0 ? `\x1b[${linesDrawn}F` : '';
      const replaced = lines.map((line) => `${CLEAR_LINE}${line}\n`).join('');
      stdout.write(moveUp + replaced + CLEAR_BELOW);
      linesDrawn = lines.length;
    } else if (news !== shown) {
      if (shown && !options.json) stdout.write('\n');
      printResult(options, status, describeFullStatus(status));
    }
    shown = news;
    return isRunning && stdout.writable;
  });
}

/** Cut to the screen, since a line that wraps or scrolls away could not be drawn over. */
function liveLines(location: Location, status: FullStatus): string[] {
  const columns = process.stdout.columns || 80;
  const rows = process.stdout.rows || 24;
  const run = findCurrentRun(location);
  const recent = (run ? readJournal(location.root, run) : []).slice(-50).flatMap(logLine).slice(-RECENT_EVENTS);
  const room = Math.max(1, rows - RECENT_EVENTS - 8);
  const current = status.sections.findLastIndex((section) => section.status !== 'pending');
  const sections = status.sections.slice(Math.max(0, current + 1 - Math.ceil(room * 0.7))).slice(0, room);
  const visible = status.sections.length > room ? sections : status.sections;
  // The recent events stand in for the activities.
  const text = describeFullStatus({ ...status, sections: visible, activities: [] });
  return [...printable(text).split('\n'), '', ...recent].slice(0, rows - 1).map((line) => fit(line, columns));
}

function logLine(event: TimedEvent): string[] {
  const line = describeEvent(event);
  return line ? [`${formatClock(event.time)} ${oneLine(line)}`] : [];
}

/** Takes any character outside Latin script for two cells wide, which errs on the short side. */
function fit(line: string, columns: number): string {
  let cells = 0;
  const fits = (character: string) => {
    cells += character > '\u10ff' ? 2 : 1;
    return cells < columns;
  };
  return [...line].filter(fits).join('');
}
