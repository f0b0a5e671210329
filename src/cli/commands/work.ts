import { resolve } from 'node:path';
import { readSource } from '../../loops/source.ts';
import { runWork } from '../../loops/work/index.ts';
import { ACCEPTANCE, OBJECTIVE } from '../../loops/work/open.ts';
import type { CommandInput, Options } from '../input.ts';
import { findPath, invokeWithText } from '../loops/input.ts';

const YEAR_IN_SECONDS = 365 * 24 * 3600;

export default function work(input: CommandInput): Promise<number> {
  const options = withoutZeroTimeouts(input.options);
  const { acceptanceFile, feedbackFile, stateDir } = options as Record<string, string | undefined>;
  const inputs = {
    ...OBJECTIVE,
    texts: { '--prompt': options.prompt },
    files: { '--objective-file': options.objectiveFile, '--prompt-file': options.promptFile },
  };
  return invokeWithText({ ...input, options }, inputs, (invocation, cwd, objective) =>
    runWork(invocation, {
      cwd,
      objective,
      acceptance: acceptanceFile ? readSource(findPath(cwd, acceptanceFile), ACCEPTANCE) : undefined,
      feedbackFile: feedbackFile && findPath(cwd, feedbackFile),
      stateDir: stateDir === undefined ? undefined : resolve(cwd, stateDir),
      resume: options.resume === true,
      reclaimLock: options.reclaimStaleLock === true,
    }),
  );
}

/** To the ralph-wiggum-codex runner, a timeout of 0 is none. */
function withoutZeroTimeouts(options: Options): Options {
  const lifted = ['idleTimeoutSeconds', 'hardTimeoutSeconds'].filter((name) => options[name] === '0');
  return { ...options, ...Object.fromEntries(lifted.map((name) => [name, YEAR_IN_SECONDS])) };
}
