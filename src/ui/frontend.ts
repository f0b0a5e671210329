import type { Listener, TimedEvent } from '../state/events.ts';
import type { Prompter } from '../state/questions.ts';
import { formatClock, printable } from '../system/text.ts';
import { describeEnding } from './ending.ts';
import { describeEvent } from './log-line.ts';

interface Frontend {
  listener: Listener;
  /** Only at a terminal. */
  prompter?: Prompter;
  /** Restores the terminal. */
  close(): Promise<void> | void;
}

interface FrontendOptions {
  json: boolean;
  /** Aborts when the run is stopped. */
  signal: AbortSignal;
}

export async function createFrontend({ json, signal }: FrontendOptions): Promise<Frontend> {
  const { stdin, stderr, env } = process;
  const isTerminal = stderr.isTTY && env.TERM !== 'dumb';
  const view = isTerminal && !json && !env.CI ? await (await import('./live/view.ts')).openLiveView() : undefined;
  const suspend = view?.suspend ?? ((use) => use());
  const prompter =
    isTerminal && stdin.isTTY ? (await import('./prompter.ts')).createPrompter(signal, suspend) : undefined;
  const listener: Listener = (event) => {
    if (view) view.handle(event);
    else if (json) process.stdout.write(`${JSON.stringify(event)}\n`);
    else printLogLine(event);
    if (event.type !== 'run_ended') return;
    view?.close();
    if (!json && event.summary) process.stdout.write(`\n${printable(event.summary)}\n`);
    if (!json || event.exit_code !== 0) stderr.write(describeEnding(event));
  };
  return { listener, prompter, close: () => view?.close() };
}

function printLogLine(event: TimedEvent): void {
  const line = describeEvent(event);
  if (line) process.stderr.write(`${formatClock(event.time)} ${printable(line)}\n`);
}
