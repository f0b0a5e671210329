// What the hooks written in JavaScript share. src/test-runners/events.ts reads the events that are written here.
const { appendFileSync } = require('node:fs');
const { basename, join } = require('node:path');

const VARIABLE = 'ANGRY_RALPH_TEST_RUN';

// Kept on the process: a runner may load its reporter, and so this file again, after the environment is restored.
const shared = Symbol.for(VARIABLE);
process[shared] ??= { run: JSON.parse(process.env[VARIABLE] ?? 'null') };
const state = process[shared];
const { run } = state;

/** Takes our hooks out of the environment, so that a runner which a test starts is left alone. */
function restoreEnvironment() {
  for (const name of run.variables) delete process.env[name];
  for (const [name, { added, separator }] of Object.entries(run.additions)) {
    const rest = (process.env[name] ?? '').replaceAll(`${added}${separator}`, '').replaceAll(added, '');
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
}

function emit(event) {
  appendFileSync(state.file, `${JSON.stringify(event)}\n`);
}

/** Opens this process's report, once, and returns its path. */
function start(runner) {
  if (state.file) return state.file;
  state.file = join(run.reports, `${Date.now()}-${process.pid}.jsonl`);
  emit({ type: 'start', runner, cwd: process.cwd() });
  recordExitCode();
  return state.file;
}

/** After every listener, since a runner may set its code in one. */
function recordExitCode() {
  const emitEvent = process.emit;
  process.emit = function (name, ...args) {
    const result = emitEvent.call(this, name, ...args);
    if (name === 'exit') emit({ type: 'exit', code: Number(process.exitCode ?? args[0] ?? 0) });
    return result;
  };
}

/** Some runners exit before any reporter hears of it when they find no test files. That is a whole, empty report. */
function endOnMessage(pattern) {
  let isListening = true;
  for (const stream of [process.stdout, process.stderr]) {
    const { write } = stream;
    stream.write = function (text, ...rest) {
      if (isListening && pattern.test(String(text))) emit({ type: 'end' });
      return write.call(this, text, ...rest);
    };
  }
  return () => {
    isListening = false;
  };
}

/** A file's name without folder and extension, which is what a compiled copy shares with its source. */
function stem(path) {
  return basename(path).replace(/\.[^.]+$/, '');
}

function isSelected(path) {
  return !run.only || run.only.some((file) => stem(file) === stem(path));
}

function describeError(error) {
  const { name, message, stack } = error ?? {};
  if (typeof message !== 'string') return String(error);
  if (typeof stack === 'string' && stack.includes(message)) return stack;
  return `${name ?? 'Error'}: ${message}\n${stack ?? ''}`;
}

module.exports = { run, restoreEnvironment, emit, start, endOnMessage, stem, isSelected, describeError };
