import { dirname } from 'node:path';
import { groupBy } from '../../system/collections.ts';
import { MAX_NESTING } from '../../system/text.ts';
import { formatOf, parseJsonSpec, parseYamlSpec } from './data-files.ts';
import { splitFences, withoutWrapper } from './fences.ts';
import { idKey, withDistinctIds } from './ids.ts';
import { readLines, withoutMarks } from './lines.ts';
import { findMarkdownItems, type MarkdownItem } from './markdown-items.ts';
import { withoutMentions } from './mentions.ts';
import { extractPictures } from './pictures.ts';
import { deliveryMatcher } from './pointers.ts';
import { brokenSpec, type Reading, type SpecFile, type SpecItem, tooLarge } from './spec.ts';
import { readTaskLists } from './task-lists.ts';
import { describeStrays, describeUnreadLines, findStrayIds, type Stray } from './unread.ts';

type Item = SpecItem | MarkdownItem;
type FileReading = Omit<Reading, 'items'> & { name: string; items: Item[]; strays?: Stray[] };

const MAX_ITEMS = 20_000;
const MAIN_FILE = /(^|\/)(spec|requirements|tasks)\.md$/i;
/** Next to a main file, these files only explain it. Their checkboxes and ids are not requirements. */
const BACKGROUND = /(^|\/)((plan|design|proposal|research|data-model|quickstart)\.md|(checklists|contracts)\/.*)$/i;

const readings = new WeakMap<readonly SpecFile[], Reading>();

/** The ids and done marks of a whole spec. Throws a `UsageError` with the line of what is broken. */
export function readItems(files: readonly SpecFile[]): Reading {
  const known = readings.get(files);
  if (known) return known;
  const read = files.map(readFile);
  const main = withoutBackground(read);
  const all = main.flatMap(({ items }) => items);
  if (all.length > MAX_ITEMS) throw tooLarge('The spec', `the limit is ${MAX_ITEMS} requirements and tasks`);

  const folders = groupBy(withoutMentions(all.filter(isMarkdown)), ({ file }) => dirname(file));
  const items = withDistinctIds([
    ...[...folders.values()].flatMap(relateTasks),
    ...all.filter((item) => !isMarkdown(item)),
  ]);
  const ids = new Set(items.map(({ id }) => idKey(id)));
  const unread = main.flatMap(({ name, unread, strays = [] }) => [
    ...describeStrays(
      name,
      strays.filter(({ id }) => !ids.has(idKey(id))),
    ),
    ...unread,
  ]);
  const reading = { items, unread, normalizedText: read.map(({ normalizedText }) => normalizedText).join('\0') };
  readings.set(files, reading);
  return reading;
}

export function withoutBackground<File extends { name: string }>(files: readonly File[]): File[] {
  const homes = new Set(files.filter(({ name }) => MAIN_FILE.test(name)).map(({ name }) => dirname(name)));
  return files.filter(({ name }) => !BACKGROUND.test(name) || !homes.has(name.replace(BACKGROUND, '') || '.'));
}

function isMarkdown(item: Item): item is MarkdownItem {
  return 'form' in item;
}

function readFile(kept: SpecFile): FileReading {
  // Runs that an earlier version stored still have their pictures in the text.
  const file = { ...kept, text: withoutWrapper(extractPictures(kept.text).text) };
  const { name, text } = file;
  const format = formatOf(file);
  const { prose, code, unclosedAt } = format === 'markdown' ? splitFences(text) : { prose: text.split('\n') };
  const conflict = prose.findIndex((line) => /^<{7}( |$)/.test(line));
  if (conflict !== -1 && prose.some((line) => /^>{7}( |$)/.test(line)))
    throw brokenSpec(name, conflict + 1, 'a merge conflict is not resolved');
  if (!code) return { name, ...readTaskLists(file, format === 'json' ? parseJsonSpec(file) : parseYamlSpec(file)) };

  const itemsIn = (texts: string[]) => {
    const lines = readLines(texts);
    const tooDeep = lines.find(({ depth }) => depth > MAX_NESTING);
    if (tooDeep) throw brokenSpec(name, tooDeep.number, `it is nested more than ${MAX_NESTING} levels deep`);
    return { lines, items: findMarkdownItems(lines, name) };
  };
  if (unclosedAt && itemsIn(splitFences(code.slice(unclosedAt).join('\n')).prose).items.length > 0)
    throw brokenSpec(name, unclosedAt, 'this code fence is never closed, and hides requirements or tasks');
  const { lines, items } = itemsIn(prose);
  const unread = describeUnreadLines(name, lines, items);
  return { name, items, unread, strays: findStrayIds(lines, code, items), normalizedText: withoutMarks(text) };
}

/** Tasks next to requirements are only steps towards them. Kiro numbers both alike, so task ids get a prefix. */
function relateTasks(items: MarkdownItem[]): SpecItem[] {
  const hasCriteria = items.some(({ form }) => form === 'criterion');
  const hasRequirements = hasCriteria || items.some(({ form }) => form === 'statement');
  const taskId = (id: string) => (hasCriteria && /^\d/.test(id) ? `task-${id}` : id);
  const isDelivered = deliveryMatcher(items.filter(({ form }) => form === 'box'));
  return items.map(({ form, file: _file, line: _line, boxes: _boxes, ...item }) => {
    if (form === 'criterion') return { ...item, isDone: item.isDone || isDelivered(item.id) };
    if (form !== 'box') return item;
    const isOnlyAStep = hasRequirements && item.weight === 'required' && /^T\d/.test(item.id);
    const weight = isOnlyAStep ? 'tracked' : item.weight;
    return { ...item, id: taskId(item.id), parent: item.parent && taskId(item.parent), weight };
  });
}
