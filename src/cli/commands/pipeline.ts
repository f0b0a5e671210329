import { runPipeline } from '../../phases/pipeline/index.ts';
import type { PipelineRequest } from '../../phases/pipeline/opening/index.ts';
import type { CommandInput } from '../input.ts';
import { invoke } from '../running/invoke.ts';
import { readSpecArguments } from '../spec-input.ts';

/** `run`, `architect` and `execute`. */
export default async function pipeline(input: CommandInput): Promise<number> {
  const { name, options } = input;
  const request: PipelineRequest = {
    command: name as PipelineRequest['command'],
    // With --detach it is the run in the background that reads stdin.
    spec: name === 'execute' || options.detach ? undefined : await readSpecArguments(input),
    fresh: options.fresh === true,
    rebuild: options.rebuild as string | undefined,
  };
  return invoke(options, (invocation) => runPipeline(invocation, request));
}
