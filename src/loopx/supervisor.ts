import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { messageOf } from '../system/errors.ts';
import { keepAwake } from '../system/keep-awake.ts';
import { groupIsAlive, identify, identifySelf, type ProcessIdentity } from '../system/process-table.ts';
import { endTree, tagged } from '../system/process-tree.ts';
import { startReaper } from '../system/reaper.ts';
import type { CommandLine } from './step.ts';
import { Fifo, openStdin } from './streams.ts';

/** How long a script's stdout may stay open after it has exited. */
const PIPE_GRACE_MS = 250;
/** The reaper is not woken for every short script. Until it hears of a group, it goes by the tag. */
const REPORT_DELAY_MS = 100;

/** An abort's reason that names the signal to pass on, in place of TERM. */
export class Interrupted extends Error {
  constructor(readonly signal: NodeJS.Signals) {
    super(`Ended by ${signal}.`);
  }
}

export interface Ending {
  exitCode: number | null;
  /** Why there is no exit code. */
  cause?: string;
}

/**
 * Runs one loop's steps, each in a process group of its own. What a step leaves in the background lives until the loop
 * ends. Unlike `runProcess` it searches the process table only on an abort: that search costs more than a short script.
 */
export class Supervisor {
  private readonly tag = randomUUID();
  private readonly since = identifySelf().started;
  private readonly tellReaper = startReaper('/dev/null');
  private readonly env: NodeJS.ProcessEnv;
  private readonly heldOpen = new Set<Socket>();
  private leaders: ProcessIdentity[] = [];
  private nextReport?: NodeJS.Timeout;
  private fifo = Fifo.create();

  constructor(
    private readonly cwd: string,
    env: NodeJS.ProcessEnv,
    private readonly signal: AbortSignal,
    private readonly destination?: Writable,
  ) {
    keepAwake();
    this.env = { ...env, PWD: cwd, ...tagged(env, this.tag) };
    this.report();
  }

  /** `onStdout` returns whether it can take more. An abort throws at once, and `close` then ends the step. */
  async run(commandLine: CommandLine, stdin: string, onStdout: (chunk: Buffer) => boolean): Promise<Ending> {
    const { signal } = this;
    signal.throwIfAborted();
    const { child, stdout } = this.start(commandLine, stdin);
    if (child.pid === undefined) {
      stdout?.destroy();
      const [error] = await once(child, 'error');
      return { exitCode: null, cause: `could not be started: ${messageOf(error)}` };
    }
    this.track([...this.leaders, identify(child.pid) ?? { pid: child.pid, started: this.since }]);
    this.heldOpen.add(stdout);
    stdout.once('close', () => this.heldOpen.delete(stdout));

    const ending = await new Promise<Ending | undefined>((resolve) => {
      const abort = () => settle(undefined);
      const settle = (outcome: Ending | undefined) => {
        signal.removeEventListener('abort', abort);
        resolve(outcome);
      };
      signal.addEventListener('abort', abort);
      stdout.on('data', (chunk: Buffer) => {
        if (!onStdout(chunk)) {
          stdout.destroy();
          settle({ exitCode: null });
        } else if (this.destination?.writableNeedDrain && child.exitCode === null) {
          stdout.pause();
          this.destination.once('drain', () => stdout.resume());
        }
      });
      child.once('exit', (exitCode, name) => settle({ exitCode, cause: name ? `was ended by ${name}` : undefined }));
    });
    if (ending) await this.drain(stdout.resume());
    if (!ending || signal.aborted) throw signal.reason;
    this.track(this.leaders.filter(({ pid }) => groupIsAlive(pid)));
    return ending;
  }

  async close(): Promise<void> {
    const { aborted, reason } = this.signal;
    const name = reason instanceof Interrupted ? reason.signal : 'SIGTERM';
    const { since, leaders } = this;
    // One search finds the strays of every step. It spares the last group, which gets its signal as a group.
    const last = { since, leader: leaders.at(-1), tag: aborted ? this.tag : undefined };
    const earlier = leaders.slice(0, -1).map((leader) => ({ since, leader }));
    await Promise.all([endTree(last, name), ...earlier.map((tree) => endTree(tree))]);
    clearTimeout(this.nextReport);
    this.tellReaper('done');
    for (const stdout of this.heldOpen) stdout.destroy();
    this.fifo?.close();
  }

  private start([command, ...args]: CommandLine, text: string): { child: ChildProcess; stdout: Socket } {
    const stdin = text === '' ? undefined : openStdin(text);
    const pipe = this.fifo?.open();
    try {
      const { cwd, env } = this;
      const child = spawn(command, args, {
        cwd,
        env,
        detached: true,
        stdio: [stdin ?? 'ignore', pipe?.writer ?? 'pipe', 'inherit'],
      });
      return { child, stdout: pipe?.reader ?? (child.stdout as Socket) };
    } catch (error) {
      pipe?.reader.destroy();
      throw error;
    } finally {
      for (const descriptor of [stdin, pipe?.writer]) if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  private track(leaders: ProcessIdentity[]): void {
    this.leaders = leaders;
    this.nextReport ??= setTimeout(() => this.report(), REPORT_DELAY_MS).unref();
  }

  private report(): void {
    this.nextReport = undefined;
    this.tellReaper(`${this.leaders.map(({ pid }) => pid).join(' ')}:${this.tag}`);
  }

  /** Waits for stdout to close. If a background process holds it open, its output goes to stderr and a new pipe is made. */
  private async drain(stdout: Socket): Promise<void> {
    if (stdout.destroyed) return;
    await new Promise<void>((resolve) => {
      // After the timer, one more turn of the event loop reads what a stalled machine has left in the pipe.
      const timer = setTimeout(() => setImmediate(resolve), PIPE_GRACE_MS);
      stdout.once('close', () => {
        clearTimeout(timer);
        resolve();
      });
    });
    if (stdout.destroyed) return;
    stdout
      .removeAllListeners('data')
      .on('data', (chunk) => process.stderr.write(chunk))
      .unref();
    this.fifo?.close();
    this.fifo = Fifo.create();
  }
}
