import { isAbsolute, relative } from 'node:path';
import { isInside } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { asFields, asText } from './fields.ts';

const MAX_LENGTH = 100;
const MAX_DENIALS = 20;

const VERBS = new Map([
  ['read_file', 'Read'],
  ['write_file', 'Write'],
  ['replace', 'Edit'],
  ['list_directory', 'List'],
  ['glob', 'Glob'],
  ['grep_search', 'Grep'],
  ['StructuredOutput', 'Reply'],
]);

/** A tool call in a few words, such as `Edit src/a.ts` or `$ npm test`. */
export function describeAction(tool: unknown, input: unknown, workspace: string): string {
  const { command, file_path, dir_path, pattern } = asFields(input);
  if (asText(command)) return shortLine(`$ ${command}`);
  const path = asText(file_path) || asText(dir_path);
  const shownPath = isAbsolute(path) && isInside(workspace, path) ? relative(workspace, path) || '.' : path;
  return shortLine(`${VERBS.get(asText(tool)) ?? asText(tool)} ${asText(pattern) || shownPath}`);
}

export function shortLine(text: string): string {
  return oneLine(text.slice(0, 10 * MAX_LENGTH), MAX_LENGTH);
}

/** Keeps the first few distinct denials, since a model may retry the same refused action for hours. */
export function addDenial(denials: string[], action: string): void {
  if (denials.length < MAX_DENIALS && !denials.includes(action)) denials.push(action);
}
