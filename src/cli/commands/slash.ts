import { hostSession } from '../../state/conversation/host.ts';
import { prepareTyped, takeTyped, typedFileOf } from '../../state/conversation/typed.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { didYouMean } from '../../system/suggest.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { slashLoop } from '../slash/loop.ts';
import { SLASH_RUNS, slashRun } from '../slash/run.ts';

const SLASH_LOOPS = ['ralph-loop', 'ralph-loop-file'];

/** What the plugin's command files run. The user's arguments come through a file, never on this command line. */
export default async function slash({ args: [name = ''], options }: CommandInput): Promise<number> {
  const names = [...SLASH_LOOPS, ...Object.keys(SLASH_RUNS)];
  if (!names.includes(name)) throw new UsageError(`The plugin has no command ${name}.`, didYouMean(name, names));
  const session = hostSession();
  if (!session) {
    throw new UsageError(
      '`slash` serves the Claude Code plugin, and CLAUDE_CODE_SESSION_ID is not set.',
      'Update Claude Code, or run the same work from a terminal: `angry-ralph --help` lists the commands.',
    );
  }

  const place = resolveLocation(options);
  const file = typedFileOf(place.location.root, `${name}-${session}`);
  const typed = takeTyped(file);
  if (typed === undefined) {
    prepareTyped(file);
    throw new UsageError(
      'The arguments have not arrived.',
      `With the Write tool, put them exactly as the user typed them (nothing, if there were none) in ${file}, then run this command again.`,
    );
  }
  const transcript = takeTyped(typedFileOf(place.location.root, `transcript-${session}`)) || undefined;
  const call = { name, typed, session, transcript, ...place };
  process.stdout.write(`${(SLASH_LOOPS.includes(name) ? slashLoop(call) : await slashRun(call)).trimEnd()}\n`);
  return EXIT.done;
}
