import { cancelRun, cancelSeries } from '../../runs/cancel.ts';
import { cancelLoop } from '../../state/conversation/loop-file.ts';
import { listRuns } from '../../state/runs.ts';
import { EXIT } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';
import { printResult } from '../../ui/result.ts';
import { describeUnfinishedWork } from '../../workspace/incident.ts';
import { type CommandInput, placeOf } from '../input.ts';
import { requireOutsideSandbox } from '../sandbox.ts';

export default async function cancel({ options }: CommandInput): Promise<number> {
  const { location } = placeOf(options);
  requireOutsideSandbox(location);
  const series = await cancelSeries(location);
  if (series) {
    const text = `\`${series}\` is cancelled. Its work is kept; go on with \`angry-ralph ${series}\`.`;
    printResult(options, { cancelled: true }, text);
    return EXIT.done;
  }
  const endedRun = await cancelRun(location, (message) => process.stderr.write(`${printable(message)}\n`));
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
