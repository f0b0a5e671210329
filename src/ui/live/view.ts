import { color } from 'listr2';
import type { RunEvent, TimedEvent } from '../../state/events.ts';
import { printable } from '../../system/text.ts';
import { describeEvent } from '../log-line.ts';
import { layOut } from './rows.ts';
import { Screen } from './screen.ts';
import { LiveState } from './state.ts';

interface LiveView {
  handle(event: TimedEvent): void;
  /** Takes the view off the screen for as long as `use` needs the terminal. */
  suspend<T>(use: () => Promise<T>): Promise<T>;
  /** Leaves the last frame behind. */
  close(): void;
}

/** Phases and sections, redrawn in place. What is worth keeping scrolls by above them. */
export async function openLiveView(): Promise<LiveView> {
  const live = new LiveState();
  let hasEnded = false;
  let heldBack: string[] | undefined;
  const screen = await Screen.open(() =>
    live.kind ? layOut(live, { now: Date.now(), height: process.stderr.rows || 24, hasEnded }) : undefined,
  );
  const print = (lines: string[]) => {
    if (hasEnded) return;
    screen.hide();
    process.stderr.write(lines.join(''));
    screen.show();
  };
  screen.show();

  return {
    handle(event) {
      live.handle(event);
      const line = isWorthKeeping(event) && describeEvent(event);
      if (!line) return;
      const isWarning = event.type === 'notice' && event.level === 'warning';
      const text = `${isWarning ? color.yellow(printable(line)) : printable(line)}\n`;
      if (heldBack) heldBack.push(text);
      else print([text]);
    },
    async suspend(use) {
      screen.hide();
      heldBack = [];
      try {
        return await use();
      } finally {
        print(heldBack);
        heldBack = undefined;
      }
    },
    close() {
      if (hasEnded) return;
      hasEnded = true;
      screen.hide();
      process.stderr.write(screen.snapshot());
    },
  };
}

/** Whether to log an event above the view: not if the view already shows it, or if it is a routine success. */
function isWorthKeeping(event: RunEvent): boolean {
  switch (event.type) {
    case 'run_started':
      return event.resumed;
    case 'phase_started':
    case 'call_started':
    case 'command_finished':
    case 'wait_started':
      return false;
    case 'call_finished':
      return event.outcome !== 'reply';
    case 'gates_judged':
      return !event.accepted;
    case 'review_finished':
      return event.findings.length > 0;
    case 'probe_judged':
      return event.verdict !== 'passed' || event.finding !== undefined;
    case 'question_answered':
      return event.assumed;
    case 'committed':
      return event.section === undefined;
    default:
      return true;
  }
}
