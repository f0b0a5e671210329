import { listItemRuns } from '../../queue/status.ts';
import { cancelRun, cancelSeries } from '../../runs/cancel.ts';
import { abandonWorkers } from '../../runs/workers.ts';
import { cancelLoop } from '../../state/conversation/loop-file.ts';
import { writeRecord } from '../../state/record.ts';
import { listRuns } from '../../state/runs.ts';
import { EXIT } from '../../system/errors.ts';
import { Git } from '../../system/git/git.ts';
import type { Location } from '../../system/git/locate.ts';
import { printable } from '../../system/text.ts';
import { printResult } from '../../ui/result.ts';
import { describeUnfinishedWork } from '../../workspace/incident.ts';
import { resolveSettings } from '../config/settings.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { requireOutsideSandbox } from '../sandbox.ts';

export default async function cancel({ options }: CommandInput): Promise<number> {
  const { location } = resolveLocation(options);
  requireOutsideSandbox(location);
  const series = await cancelSeries(location);
  if (series) {
    const text = `\`${series}\` is cancelled. Its work is kept; go on with \`angry-ralph ${series}\`.`;
    printResult(options, { cancelled: true }, text);
    return EXIT.done;
  }
  const endedRun = await cancelRun(location, (message) => process.stderr.write(`${printable(message)}\n`));
  await endRemoteWork(location);
  const endedLoop = cancelLoop(location.root);
  const cancelled = endedRun || endedLoop;
  const savedAt = endedRun ? listRuns(location)[0]?.record.end?.savedAt : undefined;
  const endings = [
    endedRun && 'The run is cancelled. Its work is kept; go on with `angry-ralph resume`.',
    savedAt && describeUnfinishedWork(savedAt),
    endedLoop && 'The loop in Claude Code is cancelled. Its work is kept; go on with `/ralph-loop --resume`.',
  ];
  const text = endings.filter(Boolean).join('\n') || 'Nothing is running here.';
  printResult(options, { cancelled }, text);
  return EXIT.done;
}

/** A live run cancels its remote sections itself. A killed run has left them running on the workers. */
async function endRemoteWork(location: Location): Promise<void> {
  for (const { record, folder, holder } of [...listRuns(location), ...listItemRuns(location)]) {
    if (holder || Object.keys(record.assignments ?? {}).length === 0) continue;
    const { remote } = resolveSettings(location.root, record.flags);
    if (remote) await abandonWorkers(new Git(location.root), remote, record);
    writeRecord(folder, { ...record, assignments: undefined });
  }
}
