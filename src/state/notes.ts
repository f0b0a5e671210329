import { join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder, readJson, writeJson } from '../system/files.ts';
import { timeDigits } from '../system/text.ts';

const noteSchema = z.object({
  id: z.string(),
  time: z.string(),
  text: z.string(),
  withdrawnAt: z.optional(z.string()),
});

/** An instruction from the user to the run's agents. */
export type Note = z.infer<typeof noteSchema>;

/** Each note is a file of its own beside the record, so that adding one needs no lock. */
export function addNote(runFolder: string, text: string): Note {
  const time = new Date().toISOString();
  const note = { id: `${timeDigits(time)}-${process.pid}`, time, text };
  saveNote(runFolder, note);
  return note;
}

/** Oldest first. */
export function readNotes(runFolder: string): Note[] {
  const folder = join(runFolder, 'notes');
  return listFolder(folder)
    .filter((name) => name.endsWith('.json'))
    .sort()
    .flatMap((name) => noteSchema.safeParse(readJson(join(folder, name))).data ?? []);
}

export function activeNotes(runFolder: string): Note[] {
  return readNotes(runFolder).filter(({ withdrawnAt }) => !withdrawnAt);
}

/** Withdrawn notes are left out of prompts but stay in the report, since they may have shaped the work. */
export function withdrawNotes(runFolder: string): Note[] {
  const withdrawnAt = new Date().toISOString();
  const notes = activeNotes(runFolder).map((note) => ({ ...note, withdrawnAt }));
  for (const note of notes) saveNote(runFolder, note);
  return notes;
}

export function saveNote(runFolder: string, note: Note): void {
  writeJson(join(runFolder, 'notes', `${note.id}.json`), note);
}
