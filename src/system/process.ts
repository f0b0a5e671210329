import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { awakeMs } from './clock.ts';
import { codeOf, messageOf } from './errors.ts';
import { OutputSample } from './output.ts';
import { OutputFile } from './output-file.ts';
import { identify, identifySelf } from './process-table.ts';
import { endTree, type ProcessTree, tagged } from './process-tree.ts';
import { createMask } from './secrets.ts';
import { oneLine } from './text.ts';

const CHECK_INTERVAL_MS = 100;
const PIPE_GRACE_MS = 1000;

export interface ProcessSpec {
  command: string;
  args: readonly string[];
  cwd: string;
  /** The whole environment; ours by default. */
  env?: NodeJS.ProcessEnv;
  /** If neither `stdinFile` nor `stdin` is set, stdin is closed. */
  stdinFile?: string;
  stdin?: Readable;
  /** Routes stdout through this file, for a program that drops what is still queued on a pipe when it exits. */
  stdoutFile?: string;
  signal?: AbortSignal;
  /** Ends the process after this long without output. */
  idleMs?: number | (() => number);
  deadlineMs?: number;
  /** Ends the process once `after` has held for `graceMs`: for a CLI that stays alive after its result. */
  linger?: { after: () => boolean; graceMs: number };
  /** Leaves what the process started in the background running, once it has exited by itself. */
  keepDaemons?: boolean;
  /** The program is a wrapper that kills its child when it ends, so SIGTERM must go to the child. */
  isWrapper?: boolean;
  onStdout?: (chunk: Buffer) => void;
  onStderr?: (chunk: Buffer) => void;
}

export interface ProcessResult {
  ending: 'exited' | 'not-started' | 'idle' | 'deadline' | 'lingered';
  /** Null when a signal ended the process, or it never started. */
  exitCode: number | null;
  /** stdout and stderr, interleaved. Like `stderr`, it keeps only the start and the end of long output. */
  output: string;
  stderr: string;
  durationMs: number;
}

const running = new Set<ProcessTree>();
const observers = new Set<(trees: ProcessTree[]) => void>();

/** Reports the live children whenever they change, so that they can be ended even after we are killed. */
export function observeChildren(observer: (trees: ProcessTree[]) => void): () => void {
  observers.add(observer);
  return () => observers.delete(observer);
}

function notifyObservers(): void {
  for (const observer of observers) observer([...running]);
}

/**
 * Runs a process in a group of its own and never leaves any of its tree behind.
 * A failure is a result; only an abort throws, with the signal's reason, once the tree is gone.
 */
export async function runProcess(spec: ProcessSpec): Promise<ProcessResult> {
  spec.signal?.throwIfAborted();
  const tree = { tag: randomUUID(), since: identifySelf().started, isWrapped: spec.isWrapper };
  // Register the tree before it starts, so that it can be found whenever we are killed.
  running.add(tree);
  try {
    notifyObservers();
    return await supervise(spec, tree);
  } finally {
    running.delete(tree);
    notifyObservers();
  }
}

async function supervise(spec: ProcessSpec, tree: ProcessTree & { tag: string }): Promise<ProcessResult> {
  const startedAt = awakeMs();
  const stdoutFile = spec.stdoutFile === undefined ? undefined : new OutputFile(spec.stdoutFile);
  let child: ChildProcess;
  try {
    child = start(spec, tree.tag, stdoutFile);
    if (child.pid === undefined) await once(child, 'spawn');
  } catch (error) {
    stdoutFile?.close();
    const reason = codeOf(error) === 'ENOENT' ? `${spec.command} was not found` : messageOf(error);
    return { ending: 'not-started', exitCode: null, output: reason, stderr: reason, durationMs: 0 };
  }

  const pid = child.pid as number;
  tree.leader = identify(pid) ?? { pid, started: tree.since };
  if (child.stdin) spec.stdin?.pipe(child.stdin).on('error', () => undefined);
  const streams = collect(child, spec, stdoutFile);
  let ending: ProcessResult['ending'] | undefined;
  try {
    notifyObservers();
    ending = await waitForEnding(child, spec, streams.lastOutputAt);
  } finally {
    if (ending !== 'exited' || !spec.keepDaemons) await endTree(tree);
    await streams.drain();
  }
  spec.signal?.throwIfAborted();
  const { output, stderr } = streams;
  return {
    ending,
    exitCode: child.exitCode,
    output: `${output}`,
    stderr: `${stderr}`,
    durationMs: awakeMs() - startedAt,
  };
}

/** Runs a command line that the user wrote or approved. */
export function runShell(
  commandLine: string,
  spec: Omit<ProcessSpec, 'command' | 'args'>,
  run = runProcess,
): Promise<ProcessResult> {
  return run({ ...spec, command: '/bin/sh', args: ['-c', commandLine] });
}

function start(spec: ProcessSpec, tag: string, stdoutFile?: OutputFile): ChildProcess {
  const env = spec.env ?? process.env;
  const stdin = spec.stdinFile === undefined ? 'ignore' : openSync(spec.stdinFile, 'r');
  try {
    return spawn(spec.command, spec.args, {
      cwd: spec.cwd,
      env: { ...env, PWD: spec.cwd, ...tagged(env, tag) },
      stdio: [spec.stdin ? 'pipe' : stdin, stdoutFile?.descriptor ?? 'pipe', 'pipe'],
      detached: true,
    });
  } finally {
    if (stdin !== 'ignore') closeSync(stdin);
  }
}

function collect(child: ChildProcess, spec: ProcessSpec, stdoutFile?: OutputFile) {
  const output = new OutputSample();
  const stderr = new OutputSample();
  let lastOutputAt = awakeMs();
  let failure: unknown;
  const receive = (listener: ProcessSpec['onStdout'], samples: OutputSample[]) => (chunk: Buffer) => {
    lastOutputAt = awakeMs();
    for (const sample of samples) sample.add(chunk);
    try {
      listener?.(chunk);
    } catch (error) {
      failure ??= error;
    }
  };
  child.stdout?.on('data', receive(spec.onStdout, [output]));
  stdoutFile?.follow(receive(spec.onStdout, [output]));
  child.stderr?.on('data', receive(spec.onStderr, [output, stderr]));
  const closed = new Promise((resolve) => child.once('close', resolve));

  // A process that we could not reach may hold the pipes open for ever.
  const drain = async () => {
    const timer = setTimeout(() => {
      child.stdout?.destroy();
      child.stderr?.destroy();
    }, PIPE_GRACE_MS);
    await closed;
    clearTimeout(timer);
    stdoutFile?.close();
    if (failure) throw failure;
  };
  return { output, stderr, drain, lastOutputAt: () => lastOutputAt };
}

function waitForEnding(child: ChildProcess, spec: ProcessSpec, lastOutputAt: () => number) {
  const startedAt = awakeMs();
  let finishedAt: number | undefined;
  return new Promise<ProcessResult['ending']>((resolve, reject) => {
    const settle = (action: () => void) => {
      clearInterval(timer);
      spec.signal?.removeEventListener('abort', abort);
      action();
    };
    const abort = () => settle(() => reject(spec.signal?.reason));
    const end = (ending: ProcessResult['ending']) => settle(() => resolve(ending));
    const timer = setInterval(() => {
      const now = awakeMs();
      finishedAt = spec.linger?.after() ? (finishedAt ?? now) : undefined;
      const overdue = spec.deadlineMs !== undefined && now - startedAt >= spec.deadlineMs;
      const idleMs = typeof spec.idleMs === 'function' ? spec.idleMs() : spec.idleMs;
      const silent = idleMs !== undefined && now - lastOutputAt() >= idleMs;
      if (spec.linger && finishedAt !== undefined) {
        if (overdue || silent || now - finishedAt >= spec.linger.graceMs) end('lingered');
      } else if (overdue) end('deadline');
      else if (silent) end('idle');
    }, CHECK_INTERVAL_MS);
    spec.signal?.addEventListener('abort', abort);
    child.once('exit', () => end('exited'));
  });
}

export function succeeded({ ending, exitCode }: ProcessResult): boolean {
  return ending === 'exited' && exitCode === 0;
}

/** How a process ended, worded to follow its name. */
export function describeExit({
  ending,
  exitCode,
}: Pick<ProcessResult, 'exitCode'> & Partial<Pick<ProcessResult, 'ending'>>): string {
  if (ending === 'deadline') return 'timed out';
  return exitCode === null ? 'was ended by a signal' : `exited with code ${exitCode}`;
}

/** A failed tool's output as one line for a message, with secrets masked. */
export function describeOutput({ output, ending }: ProcessResult, maxLength = 600): string {
  return ending === 'deadline' ? 'It did not answer in time.' : oneLine(createMask([process.env])(output), maxLength);
}
