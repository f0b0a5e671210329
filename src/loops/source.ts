import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AnySession } from '../state/session.ts';
import { readTextFile, type TextFileRules } from '../system/decode.ts';
import { UsageError } from '../system/errors.ts';

/** A prompt, objective or other text from the user, as it was last read. */
export interface Source {
  file?: string;
  text: string;
}

export function readSource(file: string, rules: TextFileRules): Required<Source> {
  return { file, text: readTextFile(file, rules) };
}

/** The pipeline takes a bare file name, so people give one here too. */
export function noticeBareFileName({ file, text }: Source, cwd: string): string[] {
  if (file !== undefined || !/^\S+\.\w+$/.test(text) || !existsSync(resolve(cwd, text))) return [];
  return [`The agent gets only the words "${text}". To give it that file's text, write @${text}.`];
}

/** A file that is gone, or caught halfway through a save, must not end an overnight run: its last text is used. */
export function readAgain(session: AnySession, source: Source, rules: TextFileRules): string {
  const text = source.file === undefined ? undefined : tryReading(session, source.file, rules);
  if (text === undefined || text.trimEnd() === source.text.trimEnd()) return source.text;
  session.emit({ type: 'notice', level: 'info', text: `The ${rules.label} has changed; the new text is used.` });
  source.text = text;
  return text;
}

export function tryReading(session: AnySession, file: string, rules: TextFileRules): string | undefined {
  try {
    return readTextFile(file, rules);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    session.notice('warning', `${error.message} The run goes on with what it has.`);
    return undefined;
  }
}
