import { constants } from 'node:os';
import { resolve } from 'node:path';
import type { Flags, Invocation } from '../../runs/run.ts';
import { cancelRequestOf } from '../../state/store.ts';
import { exists } from '../../system/entries.ts';
import { EXIT, Stop } from '../../system/errors.ts';
import type { Location } from '../../system/git/locate.ts';
import { createFrontend } from '../../ui/frontend.ts';
import { readFlags } from '../config/read.ts';
import { configSchema } from '../config/schema.ts';
import { resolveSettings } from '../config/settings.ts';
import { type Options, placeOf } from '../input.ts';
import { requireOutsideSandbox } from '../sandbox.ts';
import { startDetached } from './detach.ts';
import { withFollowUp } from './follow-up.ts';
import { tellStarter } from './starter.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const PATH_FLAGS = ['config', 'record', 'replay'];

// What a git hook or alias inherits would point every git command of ours, and of the agents, at one index.
const GIT_LOCATION_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_PREFIX'];

/** Runs something that takes time: in the background with `--detach`, else with a front end and orderly stops. */
export async function invoke(options: Options, start: (invocation: Invocation) => Promise<number>): Promise<number> {
  const { location } = placeOf(options);
  const flags = flagsOf(options);
  requireOutsideSandbox(location);
  if (options.detach) return detach(options);
  forgetGitLocation();

  const signal = abortOnSignals(location);
  const frontend = await createFrontend({ json: options.json === true, signal });
  try {
    return await withFollowUp(start, {
      location,
      flags,
      resolveSettings: (all) => resolveSettings(location.root, all),
      listener(event) {
        if (event.type === 'run_started') tellStarter('started');
        frontend.listener(event);
      },
      prompter: frontend.prompter,
      signal,
    });
  } finally {
    await frontend.close();
  }
}

export function forgetGitLocation(): void {
  for (const name of GIT_LOCATION_VARIABLES) delete process.env[name];
}

/** The options that are settings, by their configuration keys. Refuses a bad value before anything else happens. */
export function flagsOf(options: Options): Flags {
  const { cwd } = placeOf(options);
  const flags: Flags = {};
  for (const [name, value] of Object.entries(options)) {
    const key = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    if (key === 'config' || key in configSchema.shape)
      flags[key] = PATH_FLAGS.includes(key) ? resolve(cwd, String(value)) : value;
  }
  const { config: _file, ...settings } = flags;
  readFlags(settings);
  return flags;
}

/** Later signals are ignored: the stop is under way, and bounded. */
export function abortOnSignals(location: Location): AbortSignal {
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

async function detach({ json }: Options): Promise<number> {
  const pid = await startDetached(process.argv.slice(2).filter((argument) => argument !== '--detach'));
  const text = `Running in the background, as pid ${pid}. Follow it with \`angry-ralph status\` or \`angry-ralph next\`.`;
  process.stdout.write(`${json ? JSON.stringify({ type: 'detached', pid }) : text}\n`);
  return EXIT.done;
}
