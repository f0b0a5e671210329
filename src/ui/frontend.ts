import type { Listener, TimedEvent } from '../state/events.ts';
import type { Prompter } from '../state/questions.ts';
import { printable } from '../system/text.ts';
import { describeEnding } from './ending.ts';
import { describeEvent } from './log-line.ts';

export interface Frontend {
  listener: Listener;
  /** Only at a terminal. */
  prompter?: Prompter;
  /** Gives the terminal back as it was. */
  close(): Promise<void> | void;
}

export interface FrontendOptions {
  json: boolean;
  /** Aborts when the run is stopped. */
  signal: AbortSignal;
}

export async function createFrontend({ json }: FrontendOptions): Promise<Frontend> {
  return { listener: json ? printJson : printPlain, close: () => undefined };
}

function printJson(event: TimedEvent): void {
  process.stdout.write(`${JSON.stringify(event)}\n`);
  if (event.type === 'run_ended' && event.exit_code !== 0) process.stderr.write(describeEnding(event));
}

function printPlain(event: TimedEvent): void {
  if (event.type === 'run_ended') {
    if (event.summary) process.stdout.write(`\n${printable(event.summary)}\n`);
    process.stderr.write(describeEnding(event));
  }
  const line = describeEvent(event);
  if (line) process.stderr.write(`${new Date(event.time).toTimeString().slice(0, 8)} ${printable(line)}\n`);
}
