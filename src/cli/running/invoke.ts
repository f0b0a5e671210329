import type { Invocation } from '../../runs/run.ts';
import { EXIT } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';
import { createFrontend } from '../../ui/frontend.ts';
import { printResult } from '../../ui/result.ts';
import { flagsOf } from '../config/flags.ts';
import { resolveSettings } from '../config/settings.ts';
import { type Options, resolveLocation } from '../input.ts';
import { requireOutsideSandbox } from '../sandbox.ts';
import { startDetached } from './detach.ts';
import { withFollowUp } from './follow-up.ts';
import { reportToParent } from './parent.ts';
import { prepareProcess } from './process.ts';

/** Runs something that takes time: in the background with `--detach`, else with a front end and orderly stops. */
export async function invoke(options: Options, start: (invocation: Invocation) => Promise<number>): Promise<number> {
  const { cwd, location } = resolveLocation(options);
  const flags = flagsOf(options);
  requireOutsideSandbox(location);
  if (options.detach) return detach(options);

  const warnings: string[] = [];
  const signal = prepareProcess(location);
  const frontend = await createFrontend({ json: options.json === true, signal });
  try {
    return await withFollowUp(start, {
      location,
      cwd,
      flags,
      resolveSettings: (all) => resolveSettings(location.root, all),
      listener(event) {
        // The first warnings follow at once, and one of them may say who will be billed.
        if (event.type === 'run_started') setImmediate(() => reportToParent({ warnings }));
        if (event.type === 'notice' && event.level === 'warning') warnings.push(event.text);
        frontend.listener(event);
      },
      prompter: frontend.prompter,
      signal,
    });
  } finally {
    await frontend.close();
  }
}

export async function detach(options: Options): Promise<number> {
  const args = process.argv.slice(2).filter((argument) => argument !== '--detach');
  const pid = await startDetached(args, (text) => process.stderr.write(`warning: ${printable(text)}\n`));
  const text = `Running in the background, as pid ${pid}. Follow it with \`angry-ralph status\` or \`angry-ralph next\`.`;
  printResult(options, { type: 'detached', pid }, text);
  return EXIT.done;
}
