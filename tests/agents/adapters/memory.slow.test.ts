import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';
import { folder } from '../../support/repository.ts';

const GIGABYTE = 'head -c 1000000000';
const LINES = `yes '${JSON.stringify({ type: 'message', role: 'assistant', content: 'x'.repeat(200) })}' | ${GIGABYTE}`;

// In a process of its own, so that the peak is the adapter's and not the test runner's.
const CALLER = `
import { createSpawnedAgent } from './index.ts';
import { adapterFor, cliNamed } from './registry.ts';
import { runProcess } from '../../system/process.ts';
const [cli, bin, workspace] = process.argv.slice(2);
const adapter = cliNamed(cli) ?? adapterFor(cli, bin);
const { kind } = await createSpawnedAgent({ adapter, bin }).call({
  step: 'green', agent: 'loud', attempt: 1, access: 'read', workspace, promptFile: workspace + '/prompt.md', env: process.env,
  checkout: workspace, exec: runProcess, commandMs: 1e6, idleMs: 1e6, deadlineMs: 1e6, signal: new AbortController().signal, onActivity() {}, onOutput() {},
});
console.log(JSON.stringify({ kind, megabytes: process.resourceUsage().maxRSS / 1024 }));`;

it.each([
  ['command', 'as its reply', LINES, 'failed'],
  ['command', 'in lines on stderr', `${LINES} >&2; echo done`, 'reply'],
  ['command', 'in one line on stderr', `${GIGABYTE} /dev/zero >&2; echo done`, 'reply'],
  ['claude', 'in one line', `${GIGABYTE} /dev/zero; echo; echo '{"type":"result","result":"done"}'`, 'reply'],
  ['gemini', 'as its reply', `${LINES}; echo; echo '{"type":"result","status":"success"}'`, 'failed'],
])('stays under 200 MB while a %s agent prints 1 GB %s', (cli, _, script, kind) => {
  const root = folder({ agent: `#!/bin/sh\n${script}\n`, 'prompt.md': 'Talk.' });
  const [bin, outfile] = [join(root, 'agent'), join(root, 'caller.mjs')];
  const resolveDir = fileURLToPath(new URL('../../../src/agents/adapters', import.meta.url));
  buildSync({ stdin: { contents: CALLER, resolveDir }, bundle: true, format: 'esm', platform: 'node', outfile });

  const result = JSON.parse(execFileSync(process.execPath, [outfile, cli, bin, root]));
  expect(result.kind).toBe(kind);
  expect(result.megabytes).toBeLessThan(200);
});
