import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Mailbox } from '../../agents/host/mailbox.ts';
import { MAX_REPLY_MEGABYTES } from '../../agents/port.ts';
import type { Step } from '../../agents/replies/index.ts';
import { readReply } from '../../agents/replies/read.ts';
import { listItemRuns } from '../../queue/status.ts';
import { resolveAnswer } from '../../state/answer-file.ts';
import { listRuns } from '../../state/runs.ts';
import { readTextFile } from '../../system/decode.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { parseJson } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { printResult } from '../../ui/result.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { requireOutsideSandbox } from '../sandbox.ts';
import { readStdin } from '../stdin.ts';

export default async function reply({ args: [id = '', typed], options }: CommandInput): Promise<number> {
  const { cwd, location } = resolveLocation(options);
  requireOutsideSandbox(location);
  const itemRun = listItemRuns(location).find(({ folder }) => new Mailbox(folder).holds(id));
  const run = itemRun ?? listRuns(location)[0];
  const mailbox = run && new Mailbox(run.folder);
  const request = mailbox?.waiting().find((waiting) => waiting.id === id);
  const question = run?.record.openQuestions.find((open) => open.id === id && mailbox?.replyTo(id) === undefined);
  if (!mailbox || !(request || question)) {
    throw new UsageError(
      `Nothing is waiting under the id ${id}: it is stale, already answered, or mistyped.`,
      'Get the current one with `angry-ralph next`.',
    );
  }

  const text = typed === undefined || typed === '-' ? await readAnswer(cwd, options.file as string | undefined) : typed;
  const read = request && readReply(request.step as Step, text);
  if (read && 'problem' in read)
    throw new UsageError(`The reply does not fit. ${read.problem}`, `Correct it, and reply to ${id} again.`);
  // Prose counts as "done", but JSON of another shape was meant to say something else.
  if (read?.isPlainText && parseJson(text) !== undefined)
    throw new UsageError('The reply does not fit. Its JSON has no `status`.', `Correct it, and reply to ${id} again.`);
  const answer = question && resolveAnswer(question, text);
  if (question && answer === undefined) {
    throw new UsageError(
      'That does not answer the question.',
      `Give ${question.isChoice ? 'the number of an option' : 'some text'}, and reply to ${id} again.`,
    );
  }
  mailbox.answer(id, text);
  // A number that matches no option may be the answer itself, so it is accepted and the user is told how it was read.
  let taken = '';
  if (question && answer) {
    const kind = question.options.includes(answer) ? 'the option' : 'your own words, not an option:';
    taken = ` as ${kind} "${oneLine(answer, 200)}"`;
  }
  printResult(options, { type: 'accepted', id }, `Accepted${taken}. Run \`angry-ralph next\` for what follows.`);
  return EXIT.done;
}

async function readAnswer(cwd: string, file: string | undefined): Promise<string> {
  if (file === undefined || file === '-') return readStdin('reply', MAX_REPLY_MEGABYTES);
  const path = resolve(cwd, file);
  if (!existsSync(path)) {
    throw new UsageError(
      `The reply ${path} does not exist.`,
      'Write the reply there, whole and unchanged, and run this command again.',
    );
  }
  return readTextFile(path, { label: 'reply', maxMegabytes: MAX_REPLY_MEGABYTES });
}
