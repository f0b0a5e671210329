import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { UsageError } from '../errors.ts';
import { shellQuote } from '../text.ts';

/**
 * Starts git. A section takes some thirty calls, and forking a process as large as ours costs several times what git
 * then does. So a small shell that stays alive forks for us. Every word that it is given is quoted.
 */

interface GitCall {
  args: readonly string[];
  cwd: string;
  /** Beside ours. */
  env: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

export const NOT_FOUND = 127;
const MAX_INLINE_INPUT = 16 * 1024;
const MAX_IDLE = 4;

const idle: Launcher[] = [];

export async function runGit(call: GitCall): Promise<GitResult> {
  const input = Buffer.from(call.input ?? '');
  if (input.length > MAX_INLINE_INPUT) return runDirectly(call);
  let launcher = idle.pop();
  for (; launcher && !launcher.isUsable; launcher = idle.pop()) launcher.retire();
  launcher ??= new Launcher();
  const result = await launcher.run(commandLine(call, input));
  if (idle.length < MAX_IDLE) idle.push(launcher);
  else launcher.retire();
  return result;
}

class Launcher {
  private readonly environment = JSON.stringify(process.env);
  // Outside our process group, a signal meant for us cannot stop git halfway and leave its lock behind.
  private readonly shell: ChildProcessWithoutNullStreams = spawn('/bin/sh', { cwd: '/', detached: true });

  constructor() {
    // Either also ends the streams, which is where it is noticed.
    for (const emitter of [this.shell, this.shell.stdin]) emitter.on('error', () => undefined);
    for (const handle of [this.shell, this.shell.stdin as Socket]) handle.unref();
  }

  get isUsable(): boolean {
    return this.shell.stdout.readable && this.environment === JSON.stringify(process.env);
  }

  async run(command: string): Promise<GitResult> {
    const mark = randomUUID();
    // In parentheses, so that a line which our death cuts short does not run at all.
    this.shell.stdin.write(`(${command}); printf '%03d${mark}' $?; printf '${mark}' >&2\n`);
    const [stdout, stderr] = await Promise.all([
      readUntil(this.shell.stdout, mark),
      readUntil(this.shell.stderr, mark),
    ]);
    return {
      exitCode: Number(stdout.subarray(-3).toString()),
      stdout: stdout.subarray(0, -3),
      stderr: stderr.toString(),
    };
  }

  retire(): void {
    this.shell.stdin.end();
  }
}

function commandLine({ args, cwd, env }: GitCall, input: Buffer): string {
  const variables = Object.entries(env).map(([name, value]) =>
    value === undefined ? `unset ${name}` : `export ${name}=${shellQuote(value)}`,
  );
  const git = ['git', ...args].map(shellQuote).join(' ');
  const escaped = input
    .toString('latin1')
    .replace(/[^\w./]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  const last = input.length > 0 ? `printf '${escaped}' | ${git}` : `exec ${git} </dev/null`;
  return [`cd ${shellQuote(resolve(cwd))}`, ...variables, last].join(' && ');
}

/** The stream keeps our process alive only while it is read. */
function readUntil(stream: Readable, mark: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let tail = '';
  return new Promise((done, reject) => {
    const fail = () =>
      reject(new UsageError('git was ended from outside, or could not start.', 'Run the command again.'));
    const take = (chunk: Buffer) => {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-mark.length).toString('latin1')).slice(-mark.length);
      if (tail !== mark) return;
      (stream as Socket).off('data', take).off('close', fail).unref();
      done(Buffer.concat(chunks).subarray(0, -mark.length));
    };
    (stream as Socket).on('data', take).on('close', fail).ref();
  });
}

async function runDirectly({ args, cwd, env, input }: GitCall): Promise<GitResult> {
  const { execa } = await import('execa');
  const options = {
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 1 << 30,
    reject: false,
    detached: true,
  } as const;
  const { exitCode, code, stdout, stderr } = await execa('git', args, { cwd, env, input, ...options });
  return {
    exitCode: exitCode ?? (code === 'ENOENT' ? NOT_FOUND : 1),
    stdout: Buffer.from(stdout ?? []),
    stderr: Buffer.from(stderr ?? []).toString(),
  };
}
