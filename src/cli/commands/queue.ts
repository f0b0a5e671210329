import { relative } from 'node:path';
import { requireGh } from '../../github/gh.ts';
import { readSpec } from '../../plan/specs/read.ts';
import { runQueue } from '../../queue/run.ts';
import { isSettled, type Request, readQueue } from '../../queue/state.ts';
import { describeQueue, readQueueStatus } from '../../queue/status.ts';
import type { Series } from '../../runs/series.ts';
import { UsageError } from '../../system/errors.ts';
import { realPath } from '../../system/files.ts';
import { Git } from '../../system/git/git.ts';
import { listed } from '../../system/text.ts';
import type { CommandInput } from '../input.ts';
import { withFollowUp } from '../running/follow-up.ts';
import { invokeSeries } from '../running/series.ts';
import { readSpecArguments } from '../spec-input.ts';

export default function queue(input: CommandInput): Promise<number> {
  return invokeSeries('queue', input.options, async (series) => {
    const request = await readRequest(input, series);
    return async () => {
      const { exitCode, message, remedy } = await runQueue(series, request, withFollowUp);
      const status = readQueueStatus(series.location);
      const summary = status && describeQueue({ ...status, message: null });
      return { exitCode, message, remedy, summary, result: { items: status?.items ?? [] } };
    };
  });
}

/** Reads every argument before queueing any, so that one mistake queues nothing. */
async function readRequest(
  input: CommandInput,
  { location, cwd = '.', flags, resolveSettings }: Series,
): Promise<Request> {
  const { label: labels = [], drop = [], watch = false } = input.options as Partial<Request> & { label?: string[] };
  const stored = readQueue(location);
  const open = stored.items.filter((item) => !isSettled(item)).map(({ id }) => id);
  const unknown = drop.find((id) => !open.includes(id));
  if (unknown !== undefined)
    throw new UsageError(`The queue has no unfinished item "${unknown}".`, `It has: ${listed(open, 20) || 'none'}.`);
  if (input.args.length + labels.length === 0 && stored.items.length === 0 && stored.isDrained && !watch)
    throw new UsageError('The queue is empty.', 'Name specs or issues, or give --label NAME.');
  if (labels.some((label) => label.trim() === ''))
    throw new UsageError('--label is empty, which would match every issue.', "Give it a label's name.");
  if (labels.length > 0) requireGh('--label');
  const base = await new Git(location.root).resolve('HEAD');
  if (!base) throw new UsageError('There is no commit yet to make branches from.', 'Make a first commit.');
  resolveSettings(flags);

  const named = input.args.length > 0 ? await readSpecArguments(input) : { sources: [], copies: [] };
  const specs = named.sources.map((source) => readSpec(location.root, [source], named.copies));
  return { specs, labels, drop, watch, base, flags, folder: relative(location.root, realPath(cwd)) };
}
