import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isCancel, log, select, text } from '@clack/prompts';
import pLimit from 'p-limit';
import type { Prompter } from '../state/questions.ts';
import { oneLine, printable } from '../system/text.ts';

type Suspend = <T>(use: () => Promise<T>) => Promise<T>;

const OWN_WORDS = -1;

/** Asks the user one question at a time. `suspend` hides the live view meanwhile. */
export function createPrompter(signal: AbortSignal, suspend: Suspend): Prompter {
  const io = { output: process.stderr, signal };
  const turns = pLimit(1);
  const inTurn: Suspend = (use) => turns(() => suspend(use));

  /** A prompt reads Ctrl-C as a key, so the signal that it would have been is sent here. */
  const unlessCancelled = async <T>(asking: Promise<T>): Promise<Exclude<T, symbol>> => {
    const answer = await asking;
    if (!isCancel(answer)) return answer as Exclude<T, symbol>;
    if (!signal.aborted) {
      // A signal handler alone does not keep the process alive until the signal arrives.
      const keepAlive = setInterval(() => undefined, 1000);
      process.kill(process.pid, 'SIGINT');
      await once(signal, 'abort');
      clearInterval(keepAlive);
    }
    throw signal.reason;
  };

  const ask: Prompter['ask'] = async ({ text: question, detail, options, assumption, isChoice }) => {
    signal.throwIfAborted();
    if (detail) log.message(printable(detail), io);
    const message = printable(question);
    const answers = isChoice || !assumption || options.includes(assumption) ? options : [...options, assumption];
    if (answers.length > 0) {
      const choices = answers.map((answer, value) => ({ value, label: oneLine(answer) }));
      if (!isChoice) choices.push({ value: OWN_WORDS, label: 'Something else…' });
      const initialValue = isChoice ? 0 : Math.max(0, answers.indexOf(assumption ?? ''));
      const chosen = answers[await unlessCancelled(select({ message, options: choices, initialValue, ...io }))];
      if (chosen !== undefined) return chosen;
    }
    const validate = (value = '') => (value.trim() ? undefined : 'Type an answer, or stop with Ctrl-C.');
    return unlessCancelled(text({ message: answers.length > 0 ? 'Your answer' : message, validate, ...io }));
  };

  return {
    ask: (question) => inTurn(() => ask(question)),
    show: (shown) => void inTurn(async () => log.message(printable(shown), io)),
    edit: (file) => inTurn(() => openEditor(file, signal)),
  };
}

async function openEditor(file: string, signal: AbortSignal): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  // Through a shell, as git does it: an editor is often named with its flags.
  const child = spawn('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit', signal });
  const [code] = await once(child, 'exit').catch(() => []);
  signal.throwIfAborted();
  if (code !== 0)
    log.warn(`${editor} failed. Set EDITOR, or edit ${file} in another window.`, { output: process.stderr });
}
