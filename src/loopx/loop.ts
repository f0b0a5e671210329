import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { Rejected, UsageError } from '../system/errors.ts';
import { readIfPresent } from '../system/files.ts';
import type { Output } from './api.ts';
import { environmentFor } from './env/environment.ts';
import { readOutput } from './protocol.ts';
import { FOLDER, listScripts, loadScripts, nameProblems, remedyForMissing } from './scripts.ts';
import { type CommandLine, commandStep, type Step, scriptStep, shellStep } from './step.ts';
import { type Ending, Supervisor } from './supervisor.ts';
import { MAX_MEGABYTES, Transcript } from './transcript.ts';

export type Start = { script: string | undefined } | { command: CommandLine } | { shell: string };

export interface LoopOptions {
  root: string;
  envFiles: readonly string[];
  maxIterations?: number;
  signal: AbortSignal;
  /** Takes a plain command's text as it comes. That text is then left out of the command's output. */
  onText?: (text: Buffer) => void;
  /** Where that text goes. While it is full, the step waits. */
  destination?: Writable;
}

export async function* loop(start: Start, options: LoopOptions): AsyncGenerator<Output, void, undefined> {
  const { root, signal, maxIterations = Number.POSITIVE_INFINITY } = options;
  signal.throwIfAborted();
  if (!(maxIterations >= 0 && Math.floor(maxIterations) === maxIterations)) {
    throw new UsageError(
      `maxIterations must be a whole number, 0 or more, not ${maxIterations}.`,
      'Leave it out for no limit.',
    );
  }
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`${root} is not a folder.`, 'Check the path.');
  }
  const env = environmentFor(root, options.envFiles);
  const first = firstStep(start, root, env);
  if (maxIterations === 0) return;

  const supervisor = new Supervisor(root, env, signal, options.destination);
  try {
    let step = first;
    let stdin = '';
    for (let iteration = 1; ; iteration++) {
      const output = await runStep(step, stdin, supervisor, options);
      const { result = '', goto, stop } = output;
      yield output;
      if (stop || iteration >= maxIterations) return;
      step = goto === undefined ? first : nextStep(goto, step, root);
      stdin = goto === undefined ? '' : result;
    }
  } finally {
    await supervisor.close();
  }
}

function firstStep(start: Start, root: string, env: NodeJS.ProcessEnv): Step {
  if ('command' in start) return commandStep(start.command, root, env);
  if ('shell' in start) return shellStep(start.shell);
  const name = start.script ?? 'default';
  const scripts = loadScripts(root);
  const script = scripts.find((candidate) => candidate.name === name);
  if (script) return scriptStep(script, root);
  throw new UsageError(`There is no script "${name}" in ${join(root, FOLDER)}.`, remedyForMissing(name, scripts));
}

/** The folder is read again, since a script may have written the next. */
function nextStep(name: string, from: Step, root: string): Step {
  const scripts = listScripts(root);
  const named = scripts.filter((candidate) => candidate.name === name);
  const [fault] = nameProblems(named);
  if (fault) throw new Rejected(`${from.title} goes to ${fault}`, 'Rename or remove it.');
  if (named[0]) return scriptStep(named[0], root);
  throw new Rejected(`${from.title} goes to "${name}", but there is no such script.`, remedyForMissing(name, scripts));
}

async function runStep(
  step: Step,
  stdin: string,
  supervisor: Supervisor,
  { signal, onText }: LoopOptions,
): Promise<Output> {
  const transcript = new Transcript(step.path === undefined ? onText : undefined);
  const ending = await supervisor.run(await step.commandLine(signal), stdin, (chunk) => transcript.add(chunk));
  if (ending.exitCode !== 0 || transcript.isTooLong) {
    // A failed step's stdout is not a result, but it is often the only explanation of the failure.
    const said = transcript.isTooLong ? '' : transcript.text();
    if (said !== '') process.stderr.write(said.endsWith('\n') ? said : `${said}\n`);
    throw failure(step, ending, transcript);
  }
  const { output, warning } = readOutput(transcript.text());
  if (warning) process.stderr.write(`warning: ${step.title}: ${warning}.\n`);
  return output;
}

function failure({ title, path }: Step, { exitCode, cause }: Ending, transcript: Transcript): Rejected {
  if (transcript.isTooLong)
    return new Rejected(`${title} printed more than ${MAX_MEGABYTES} MB.`, 'Write that much to a file.');
  const hasCrlf = path?.endsWith('.sh') && readIfPresent(path)?.includes('\r\n');
  return new Rejected(
    `${title} ${cause ?? `failed with exit code ${exitCode}`}.`,
    hasCrlf
      ? 'It has Windows line ends, which bash cannot read. Save it with LF.'
      : 'Fix it, or make it exit 0 where the loop should go on.',
  );
}
