import { constants } from 'node:os';
import { cancelRequestOf } from '../../state/store.ts';
import { exists } from '../../system/entries.ts';
import { Stop } from '../../system/errors.ts';
import type { Location } from '../../system/git/locate.ts';
import { keepAwake } from '../../system/keep-awake.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

// What a git hook or alias inherits would point every git command of ours, and of the agents, at one index.
const GIT_LOCATION_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_PREFIX'];

/** Prepares this process for long work. The returned signal aborts on the first stop signal; later ones are ignored. */
export function prepareProcess(location: Location): AbortSignal {
  for (const name of GIT_LOCATION_VARIABLES) delete process.env[name];
  keepAwake();
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      const message =
        name === 'SIGTERM' && exists(cancelRequestOf(location)) ? 'The run was cancelled.' : `Stopped by ${name}.`;
      controller.abort(
        new Stop(128 + constants.signals[name], message, 'Nothing is lost. Go on with `angry-ralph resume`.'),
      );
    });
  }
  return controller.signal;
}
