import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { LineSplitter, OutputSample } from '../../src/system/output.ts';
import { runProcess, runShell } from '../../src/system/process.ts';
import { identify } from '../../src/system/process-table.ts';
import { folder } from '../support/repository.ts';

const cwd = process.cwd();
const node = (script, options = {}) => runProcess({ command: process.execPath, args: ['-e', script], cwd, ...options });

describe('runProcess', () => {
  it('gives the exit code and the output', async () => {
    const result = await runShell('echo out; echo err >&2; exit 3', { cwd });
    expect(result).toMatchObject({ ending: 'exited', exitCode: 3, stderr: 'err\n' });
    expect(result.output).toContain('out\n');
  });

  it('names a command that does not exist', async () => {
    const result = await runProcess({ command: 'no-such-program', args: [], cwd });
    expect(result).toMatchObject({ ending: 'not-started', stderr: 'no-such-program was not found' });
  });

  it('closes stdin', async () => {
    expect((await runShell('cat; echo done', { cwd })).output).toBe('done\n');
  });

  it('loses nothing through a file, and leaves no file', async () => {
    const scratch = folder();
    let received = 0;
    await node("process.stdout.write('x'.repeat(3e6)); process.exit()", {
      stdoutFile: `${scratch}/out`,
      onStdout: (chunk) => (received += chunk.length),
    });
    expect(received).toBe(3e6);
    expect(readdirSync(scratch)).toEqual([]);
  });

  it('counts output to a file as a sign of life', async () => {
    const options = { cwd, stdoutFile: `${folder()}/out`, idleMs: 1000, deadlineMs: 1500 };
    expect((await runShell('while :; do echo; sleep 0.05; done', options)).ending).toBe('deadline');
  });

  it('ends a silent process and one that is overdue', async () => {
    expect((await runShell('sleep 60', { cwd, idleMs: 200 })).ending).toBe('idle');
    expect((await runShell('while :; do echo; sleep 0.05; done', { cwd, deadlineMs: 300 })).ending).toBe('deadline');
  });

  it('ends a process that stays after its result', async () => {
    let finished = false;
    const linger = { after: () => finished, graceMs: 100 };
    const result = await runShell('echo result; sleep 60', { cwd, linger, onStdout: () => (finished = true) });
    expect(result).toMatchObject({ ending: 'lingered', output: 'result\n' });
  });

  it('ends what the process left behind, also in another session', async () => {
    const { output } = await node(`
      const child = require('child_process').spawn('sleep', ['60'], { detached: true, stdio: 'ignore' });
      child.unref();
      console.log(child.pid);`);
    expect(Number(output)).toBeGreaterThan(1);
    expect(identify(Number(output))).toBeUndefined();
  });

  it('throws the reason for an abort once the process is gone', async () => {
    const controller = new AbortController();
    let pid = 0;
    const onStdout = (chunk) => {
      pid = Number(chunk);
      controller.abort(new Error('stop'));
    };
    await expect(runShell('echo $$; sleep 60', { cwd, signal: controller.signal, onStdout })).rejects.toThrow('stop');
    expect(identify(pid)).toBeUndefined();
  });
});

describe('output', () => {
  it('keeps both ends of a long stream', () => {
    const sample = new OutputSample();
    for (const text of ['start', 'x'.repeat(1_000_000), 'end']) sample.add(Buffer.from(text));
    expect(`${sample}`).toMatch(/^startx+\n\[… 934472 bytes left out …\]\nx+end$/);
  });

  it('splits lines wherever the chunks break', () => {
    const lines = [];
    const splitter = new LineSplitter((line) => lines.push(line));
    for (const byte of Buffer.from('né\r\n\nlast')) splitter.add(Buffer.from([byte]));
    splitter.end();
    expect(lines).toEqual(['né', '', 'last']);
  });
});
