import { UsageError } from '../../system/errors.ts';
import { listed } from '../../system/text.ts';
import { formatOf } from './data-files.ts';
import { splitFences, withoutWrapper } from './fences.ts';
import { idFromText } from './ids.ts';
import { readItems, withoutBackground } from './items.ts';
import { readLines } from './lines.ts';
import { isOpen, type SpecFile, STDIN, sourcesOf } from './spec.ts';

/** A file counts as a checklist if it has at most this many lines of prose per checkbox. */
const PROSE_PER_BOX = 5;

export function refuseFinished(files: readonly SpecFile[]): void {
  const { items, unread } = readItems(files);
  const rest = items.filter(({ isDone }) => !isDone);
  const isData = files.every((file) => formatOf(file) !== 'markdown');
  if (rest.some((item) => isOpen(item) || item.exemption === 'to be removed')) return;
  if (items.length === 0 || (rest.length === items.length && !isData)) return;
  const hasIds = items.some(({ id, text }) => id.replace(/~\w+$/, '') !== idFromText(text.split('\n')[0] ?? ''));
  const hasRequired = items.some(({ weight }) => weight === 'required');
  if (!hasRequired && !withoutBackground(files).every((file) => isTaskList(file, hasIds))) return;
  const others = rest.length > 0 ? `, or as not wanted now (${listed(rest.map(({ id }) => id))})` : '';
  throw new UsageError(
    `Everything in ${sourcesOf(files).join(', ')} is marked as done${others}, so there is nothing to build.`,
    ['Take the mark off what is still to do.', ...unread.map((what) => `Not counted: ${what}.`)].join(' '),
  );
}

/** A ticked box in a spec of prose, such as an issue's "I have searched for duplicates", says nothing about the rest of it. */
function isTaskList(file: SpecFile, hasIds: boolean): boolean {
  if (formatOf(file) !== 'markdown') return true;
  const lines = readLines(splitFences(withoutWrapper(file.text)).prose);
  const boxes = lines.filter(({ box }) => box).length;
  const prose = lines.filter(({ box, heading, parent }) => !box && !heading && !parent?.bullet).length;
  if (prose === 0 || (hasIds && boxes > 0)) return true;
  const isIssue = file.isCopy && file.source !== STDIN;
  return !isIssue && boxes > 1 && boxes * PROSE_PER_BOX >= prose;
}
