import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse } from 'yaml';
import { angryRalph, BIN, expectExit } from '../support/product.ts';
import { folder } from '../support/repository.ts';

export const LOOP_FILE = '.claude/ralph-loop.local.md';
/** What has broken other plugins: quotes, shell syntax, a glob, a rule, and what Claude Code itself substitutes. */
export const AWKWARD =
  'Don\'t "fix" `a.js`; $(touch ran) * $HOME $& \\n\n\n---\n  !`touch ran` ${CLAUDE_SESSION_ID} né';

/** A loop's file as a person would write it. */
export function loopText(fields = {}, prompt = 'Make it work.') {
  const all = {
    active: true,
    iteration: 1,
    max_iterations: 5,
    completion_promise: '"DONE"',
    session_id: 'A',
    started_at: '2026-01-01T00:00:00Z',
    ...fields,
  };
  const lines = Object.entries(all).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${value}`));
  return `---\n${lines.join('\n')}\n---\n\n${prompt}\n`;
}

/** Read with a real YAML parser, so that what we write is known to be YAML. */
export function frontMatterOf(file) {
  return existsSync(file) ? parse(readFileSync(file, 'utf8').split(/^---$/m)[1]) : undefined;
}

/** Plays Claude Code's part for one session. */
export function conversation(root, session = 'A', baseEnv = {}) {
  const env = { CLAUDE_CODE_SESSION_ID: session, ...baseEnv };
  const cli = (...args) => angryRalph(root, args, { env });
  const hook = async (event, fields, moreEnv = {}) => {
    const input = JSON.stringify({ session_id: session, cwd: root, ...fields });
    const { stdout } = expectExit(await angryRalph(root, ['hook', event], { env: { ...env, ...moreEnv }, input }), 0);
    return stdout === '' ? undefined : JSON.parse(stdout);
  };
  return {
    cli,
    hook,
    stop: (message = 'Working.', fields = {}) => hook('stop', { last_assistant_message: message, ...fields }),
    async type(name, typed = '') {
      await hook('command', { command_name: `angry-ralph:${name}`, command_args: typed });
      return cli('slash', name);
    },
    loop: () => frontMatterOf(join(root, LOOP_FILE)),
    status: async () => JSON.parse((await cli('status', '--json')).stdout),
  };
}

export const said = (text, extra = {}) => ({
  type: 'assistant',
  message: { role: 'assistant', content: [{ type: 'text', text }] },
  ...extra,
});
export const heard = (content) => ({ type: 'user', message: { role: 'user', content } });
export const jsonLines = (entries) =>
  entries.map((entry) => `${typeof entry === 'string' ? entry : JSON.stringify(entry)}\n`).join('');
export const transcriptOf = (...entries) => join(folder({ 't.jsonl': jsonLines(entries) }), 't.jsonl');

/** `path` with the built CLI in front, as npm links it or as another package manager wraps it. */
export function pathWithCli(path, { asShim = false } = {}) {
  const bin = join(folder(), 'a bin');
  mkdirSync(bin);
  const shim = `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n`;
  if (asShim) writeFileSync(join(bin, 'angry-ralph'), shim, { mode: 0o755 });
  else symlinkSync(BIN, join(bin, 'angry-ralph'));
  return `${bin}${delimiter}${path}`;
}

/** Not synchronously, since the model server lives in this process. */
export function runProgram(env, cwd, program, ...args) {
  return new Promise((done) => {
    const report = (error, stdout, stderr) => done({ code: error?.code ?? 0, stdout, output: stderr + stdout });
    execFile(program, args, { cwd, env }, report).stdin.end();
  });
}
