import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { runPipeline } from '../../phases/pipeline/index.ts';
import type { PipelineRequest } from '../../phases/pipeline/open.ts';
import { UsageError } from '../../system/errors.ts';
import { didYouMean, suggest } from '../../system/suggest.ts';
import { type CommandInput, placeOf } from '../input.ts';
import { invoke } from '../invoke.ts';

/** `run`, `architect` and `execute`. */
export default function pipeline(input: CommandInput): Promise<number> {
  const { name, options } = input;
  const request: PipelineRequest = {
    command: name as PipelineRequest['command'],
    spec: name === 'execute' ? undefined : specOf(input),
    fresh: options.fresh === true,
    rebuild: options.rebuild as string | undefined,
  };
  return invoke(options, (invocation) => runPipeline(invocation, request));
}

function specOf({ name, args: [typed, ...more], options, commands }: CommandInput): string {
  if (typed === undefined)
    throw new UsageError(
      'No spec was named.',
      'Run `angry-ralph <spec>`, or `angry-ralph resume` to go on with a run.',
    );
  const { cwd } = placeOf(options);
  const path = [typed, typed.replace(/^@/, '')]
    .map((form) => resolve(cwd, form))
    .reduce((literal, bare) => (existsSync(literal) ? literal : bare));
  // `run` is the default command, so a mistyped command arrives here as a spec.
  if (name === 'run' && !existsSync(path) && /^[a-z-]+$/.test(typed)) {
    if (commands.includes(typed))
      throw new UsageError(`The command ${typed} must come before its flags.`, `Run \`angry-ralph ${typed} …\`.`);
    const remedy = suggest(typed, commands)
      ? didYouMean(typed, commands)
      : 'Check the path, or see `angry-ralph --help` for the commands.';
    throw new UsageError(`"${typed}" is an unknown command, and no spec file of that name exists.`, remedy);
  }
  if (more.length > 0)
    throw new UsageError(
      `One spec was expected, and ${more.length + 1} arguments were given.`,
      'Quote a path that has spaces in it.',
    );
  return path;
}
