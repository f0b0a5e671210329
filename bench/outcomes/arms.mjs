import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { built } from '../support/scratch.mjs';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function runPlain(root, { command, text }, { plain }) {
  const task =
    command === 'run'
      ? 'Implement spec.md, with tests, and commit.'
      : `${text}\nMake this change, with tests, and commit.`;
  const start = performance.now();
  const { status, stdout } = spawnSync(plain, {
    cwd: root,
    shell: true,
    input: task,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const wallMs = performance.now() - start;
  if (status !== 0) throw new Error(`The plain call exited with ${status}, so there is nothing to compare with.`);
  const specBytes = command === 'run' ? Buffer.byteLength(text) : 0;
  return {
    wallMs,
    modelMs: wallMs,
    calls: 1,
    promptBytes: Buffer.byteLength(task) + specBytes,
    replyBytes: stdout.length,
  };
}

export function runOurs(root, { command, text, test }, { flags }) {
  const job = command === 'run' ? ['run', 'spec.md'] : ['do', text, '--test', test];
  const args = [built('angry-ralph.js'), ...job, '--auto', '--json', ...flags];
  const start = performance.now();
  const { status, stdout } = spawnSync(process.execPath, args, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const wallMs = performance.now() - start;

  const finished = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'call_finished');
  if (finished.length === 0) throw new Error(`angry-ralph made no call:\n${stdout}`);
  const store = join(root, '.git/angry-ralph', command === 'run' ? 'pipeline' : command, 'calls');
  const calls = readdirSync(store).map((name) => join(store, name));
  const replyOf = (call) => JSON.parse(readFileSync(join(call, 'call.json'), 'utf8')).outcome.text ?? '';
  return {
    status,
    wallMs,
    modelMs: sum(finished.map(({ duration_ms }) => duration_ms)),
    calls: finished.length,
    promptBytes: sum(calls.map((call) => statSync(join(call, 'prompt.md')).size)),
    replyBytes: sum(calls.map((call) => Buffer.byteLength(replyOf(call)))),
  };
}
