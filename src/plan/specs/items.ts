import { dirname } from 'node:path';
import { formatOf, parseJsonSpec, parseYamlSpec } from './data-files.ts';
import { withDistinctIds } from './ids.ts';
import { readLines, withoutMarks } from './lines.ts';
import { findMarkdownItems, type MarkdownItem } from './markdown-items.ts';
import { brokenSpec, type Reading, type SpecFile, type SpecItem } from './spec.ts';
import { readTaskLists } from './task-lists.ts';

type Item = SpecItem & Partial<Pick<MarkdownItem, 'form'>>;

const MAIN_FILE = /(^|\/)(spec|requirements|tasks)\.md$/i;
/** Beside a main file these only explain it. Their boxes are about the documents, and their ids are mentions. */
const BACKGROUND = /(^|\/)((plan|design|proposal|research|data-model|quickstart)\.md|(checklists|contracts)\/.*)$/i;

const readings = new WeakMap<readonly SpecFile[], Reading>();

/** The ids and done marks of a whole spec. Throws a `UsageError` with the line of what is broken. */
export function readItems(files: readonly SpecFile[]): Reading {
  const known = readings.get(files);
  if (known) return known;
  const homes = new Set(files.filter(({ name }) => MAIN_FILE.test(name)).map(({ name }) => dirname(name)));
  const isBackground = (name: string) => BACKGROUND.test(name) && homes.has(name.replace(BACKGROUND, '') || '.');
  const read = files.map((file) => ({ ...readFile(file), name: file.name }));
  const folders = new Map<string, Item[]>();
  for (const { name, items } of read.filter((file) => !isBackground(file.name)))
    folders.set(dirname(name), [...(folders.get(dirname(name)) ?? []), ...items]);

  const reading = {
    items: withDistinctIds([...folders.values()].flatMap(relateTasks)),
    essence: read.map(({ essence }) => essence).join('\0'),
  };
  readings.set(files, reading);
  return reading;
}

function readFile(file: SpecFile): Reading {
  const format = formatOf(file);
  const { lines, prose, unclosedAt } = format === 'markdown' ? readLines(file.text) : { prose: file.text.split('\n') };
  const conflict = prose.findIndex((line) => /^<{7}( |$)/.test(line));
  if (conflict !== -1 && prose.some((line) => /^>{7}( |$)/.test(line)))
    throw brokenSpec(file.name, conflict + 1, 'a merge conflict is not resolved');
  if (!lines) return readTaskLists(file, format === 'json' ? parseJsonSpec(file) : parseYamlSpec(file));

  const hidden = unclosedAt ? file.text.split('\n').slice(unclosedAt).join('\n') : '';
  if (unclosedAt && findMarkdownItems(readLines(hidden).lines).length > 0)
    throw brokenSpec(file.name, unclosedAt, 'this code fence is never closed, and hides requirements or tasks');
  return { items: findMarkdownItems(lines), essence: withoutMarks(file.text) };
}

/** Tasks that stand beside requirements are the way to those, and Kiro numbers both alike. */
function relateTasks(items: Item[]): SpecItem[] {
  const tasks = items.filter(({ form }) => form === 'box');
  const hasCriteria = items.some(({ form }) => form === 'criterion');
  const hasRequirements = hasCriteria || items.some(({ form }) => form === 'statement');
  const taskId = (id: string) => (hasCriteria && /^\d/.test(id) ? `task-${id}` : id);
  const pointers = tasks.map(({ text, isDone }) => ({
    isDone,
    ids: /Requirements?:(.*)/i.exec(text)?.[1]?.match(/\d+(\.\d+)?/g) ?? ([] as string[]),
  }));
  const isDelivered = (id: string) => {
    const own = pointers.filter(({ ids }) => ids.some((other) => other === id || id.startsWith(`${other}.`)));
    return own.length > 0 && own.every(({ isDone }) => isDone);
  };
  return items.map(({ form, ...item }) => {
    if (form === 'criterion') return { ...item, isDone: item.isDone || isDelivered(item.id) };
    if (form !== 'box') return item;
    const isMeans = hasRequirements && item.weight === 'required' && /^T\d/.test(item.id);
    const weight = isMeans ? 'tracked' : item.weight;
    return { ...item, id: taskId(item.id), parent: item.parent && taskId(item.parent), weight };
  });
}
