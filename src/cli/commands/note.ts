import { activeNotes, addNote, withdrawNotes } from '../../state/notes.ts';
import type { FoundRun } from '../../state/runs.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { bullets } from '../../system/markdown.ts';
import { plural } from '../../system/text.ts';
import { printResult } from '../../ui/result.ts';
import { chooseRun } from '../chosen-run.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { readStdin } from '../stdin.ts';

const MAX_NOTE_LENGTH = 20_000;

export default async function note({ args, options }: CommandInput): Promise<number> {
  const run = chooseRun(resolveLocation(options).location, options);
  const said: string[] = [];
  const isListing = args.length === 0 && !options.clear;
  if (!isListing && process.env.ANGRY_RALPH_STEP) {
    throw new UsageError("Notes are the user's, and this is an agent's call.", 'Say it in your reply instead.');
  }
  const text = args.length > 0 ? await textOf(args) : undefined;
  if (options.clear) said.push(`Withdrew ${plural(withdrawNotes(run.folder).length, 'note')}.`);
  if (text) {
    addNote(run.folder, text);
    said.push(`Noted. ${describeEffect(run)}`);
  }
  const notes = activeNotes(run.folder);
  if (isListing) said.push(bullets(notes.map(({ text }) => text)) || 'No notes. Add one: angry-ralph note "<text>"');
  printResult(options, { run: run.record.id, notes }, said.join('\n'));
  return EXIT.done;
}

async function textOf(args: string[]): Promise<string> {
  const typed = args.join(' ');
  const text = (typed === '-' ? await readStdin('note') : typed).trim();
  if (!text) throw new UsageError('The note is empty.', 'Run `angry-ralph note "<text>"`.');
  if (text.length <= MAX_NOTE_LENGTH) return text;
  throw new UsageError(
    `The note has ${text.length} characters. The limit is ${MAX_NOTE_LENGTH}, because it goes into every prompt.`,
    'Put it in a file in the repository, and name that file in the note.',
  );
}

function describeEffect({ state }: FoundRun): string {
  if (state === 'running') return 'Every call from the next one on gets it.';
  if (state !== 'complete') return 'Every call gets it once you run `angry-ralph resume`.';
  return 'The run is complete, so the note only reaches work that is redone, such as by `angry-ralph execute --rebuild`.';
}
