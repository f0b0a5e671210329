import type { Progress } from '../../phases/audit/stages.ts';
import { Stop } from '../../system/errors.ts';
import type { Location } from '../../system/git/locate.ts';
import { oneLine } from '../../system/text.ts';
import { prepareProcess } from './process.ts';

/** Runs `gate` or `verify`, which take no lock and leave nothing to resume. */
export async function audit<T>(location: Location, work: (progress: Progress) => Promise<T>): Promise<T> {
  const signal = prepareProcess(location);
  try {
    const result = await work({ signal, say: (line) => process.stderr.write(`${oneLine(line)}\n`) });
    signal.throwIfAborted();
    return result;
  } catch (error) {
    if (!(signal.reason instanceof Stop)) throw error;
    throw new Stop(signal.reason.exitCode, 'Stopped before a verdict.', 'Nothing was changed. Run it again.');
  }
}
