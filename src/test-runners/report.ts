import { isAbsolute, relative, resolve } from 'node:path';
import { printable, trimMiddle } from '../system/text.ts';
import type { LoadFailure, TestResult } from './types.ts';

const MAX_MESSAGE_LENGTH = 2000;
const FOREIGN_FRAME = /^\s+at .*(node:|\/node_modules\/|<anonymous>\)$).*\n?/gm;

/** What a report says, whichever runner wrote it. Paths may be absolute. */
export interface Outcomes {
  tests: TestResult[];
  loadFailures: LoadFailure[];
  /** Why the report is incomplete. */
  problems: string[];
}

/** One run of one runner. A command may hold several. */
export interface Report extends Outcomes {
  runner: string;
  /** Where a hooked runner was started. */
  cwd?: string;
  partial?: boolean;
  /** The runner's own exit code, if known. */
  exitCode?: number;
}

export function noOutcomes(): Outcomes {
  return { tests: [], loadFailures: [], problems: [] };
}

export function hasFailure({ tests, loadFailures }: Pick<Outcomes, 'tests' | 'loadFailures'>): boolean {
  return loadFailures.length > 0 || tests.some(({ status }) => status === 'failed');
}

/** Makes outcomes comparable between checkouts, and their messages short enough for a prompt. */
export function tidyOutcomes({ tests, loadFailures, problems }: Outcomes, root: string, cwd: string): Outcomes {
  const path = (file?: string) => file && (relative(root, isAbsolute(file) ? file : resolve(cwd, file)) || '.');
  const unrooted = (text: string) => text.replaceAll(`file://${root}/`, '').replaceAll(`${root}/`, '');
  const message = (text: string) =>
    trimMiddle(unrooted(printable(text)).replace(FOREIGN_FRAME, '').trim(), MAX_MESSAGE_LENGTH);
  return {
    tests: tests.map((test) => ({
      ...test,
      name: unrooted(test.name),
      suites: test.suites.map(unrooted),
      file: path(test.file),
      message: test.message && message(test.message),
    })),
    loadFailures: loadFailures.map((failure) => ({
      ...failure,
      file: path(failure.file),
      folder: path(failure.folder),
      message: message(failure.message),
    })),
    problems: problems.map(message),
  };
}
