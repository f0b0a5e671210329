import { z } from 'zod';
import { isObject } from '../../system/files.ts';
import { lineOfPath } from './data-files.ts';
import { idFromText, saysManual } from './ids.ts';
import { brokenSpec, type Exemption, type Reading, type SpecFile, type SpecItem } from './spec.ts';

type Path = (string | number)[];

const DONE = /^(done|completed?)$/i;
const EXEMPT = new Map<string, Exemption>([
  ['deferred', 'deferred'],
  ['cancelled', 'cancelled'],
  ['canceled', 'cancelled'],
]);
/** What the tools that own these files write into them as work goes on. */
const PROGRESS_KEYS = new Set([
  'passes',
  'status',
  'completed',
  'done',
  'updated',
  'updatedAt',
  'lastModified',
  'completedCount',
]);

// Models write these files, and the tools that own them accept a list or a map in place of any text.
const words = z
  .unknown()
  .transform((value) => textsIn(value).join('\n').trim())
  .optional();
const mark = z.preprocess(
  (value) => (/^\s*(true|yes|1|false|no|0|)\s*$/i.test(String(value)) ? /[ty1]/i.test(String(value)) : value),
  z.boolean('must be true or false').nullish(),
);
const list = z.array(z.unknown(), 'must be a list').nullish();
const taskSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { title: value } : value),
  z
    .object(
      {
        id: words,
        title: words,
        description: words,
        details: words,
        testStrategy: words,
        status: words,
        name: words,
        steps: words,
        acceptanceCriteria: z.unknown().optional(),
        passes: mark,
        completed: mark,
        done: mark,
        subtasks: list,
      },
      'must be a task, with a title',
    )
    .refine(({ id, title, name, description }) => id || title || name || description, 'needs an id or a title'),
);

/** `prd.json`, task-master's `tasks.json` and ralphy's YAML. Other data, such as an API's schema, has no items. */
export function readTaskLists(file: SpecFile, data: unknown): Reading {
  const refuse = (path: PropertyKey[], reason: string) =>
    brokenSpec(file.name, lineOfPath(file, path), `${z.core.toDotPath(path)} ${reason}`);

  const readList = (tasks: unknown, path: Path, prefix = '', parent?: SpecItem): SpecItem[] => {
    if (!Array.isArray(tasks)) throw refuse(path, 'must be a list');
    const ids = new Set<string>();
    return tasks.flatMap((entry, index) => {
      const { data: task, error } = taskSchema.safeParse(entry);
      const [issue] = error?.issues ?? [];
      if (!task) throw refuse([...path, index, ...(issue?.path ?? [])], issue?.message ?? 'is not a task');
      // task-master's own commands leave subtasks that share an id.
      if (task.id && ids.has(task.id) && !parent) throw refuse([...path, index, 'id'], `repeats the id ${task.id}`);
      if (task.id) ids.add(task.id);

      const criteria = criteriaOf(task.acceptanceCriteria);
      const status = task.status?.normalize('NFKC').toLowerCase().replace(/\P{L}/gu, '') ?? '';
      const title = task.title || task.name;
      const text = [title, task.description, task.details, task.steps, task.testStrategy, ...criteria]
        .filter(Boolean)
        .join('\n');
      const ownId = task.id && (task.id.startsWith(prefix) ? task.id : prefix + task.id);
      const weight = ownId ? 'required' : 'tracked';
      const item: SpecItem = {
        id: ownId || idFromText(title || task.description || ''),
        text,
        isDone: Boolean(task.passes || task.completed || task.done || DONE.test(status) || parent?.isDone),
        weight: saysManual(title ?? '') ? 'check' : weight,
        parent: parent?.id,
        exemption: EXEMPT.get(status) ?? parent?.exemption,
      };
      const checks = criteria.flatMap((criterion, position): SpecItem[] => {
        if (!saysManual(criterion)) return [];
        const { isDone, exemption } = item;
        return [{ id: `${item.id}.${position + 1}`, text: criterion, isDone, exemption, weight: 'check' }];
      });
      return [item, ...checks, ...readList(task.subtasks ?? [], [...path, index, 'subtasks'], `${item.id}.`, item)];
    });
  };

  const items = findLists(data).flatMap(({ tasks, path, prefix }) => readList(tasks, path, prefix));
  const withoutProgress = (key: string, value: unknown) =>
    items.length > 0 && PROGRESS_KEYS.has(key) ? undefined : value;
  const unread =
    items.length === 0 && hasTaskLikeList(data) ? [`${file.name} has a list in a form that is not read`] : [];
  return { items, unread, normalizedText: JSON.stringify(data, withoutProgress) ?? '' };
}

function findLists(data: unknown): { tasks: unknown; path: Path; prefix?: string }[] {
  if (isTaskList(data)) return [{ tasks: data, path: [] }];
  if (!isObject(data)) return [];
  if ('userStories' in data) return [{ tasks: data.userStories, path: ['userStories'] }];
  if (isObject(data.tasks)) {
    const categories = Object.entries(data.tasks).filter(([, tasks]) => Array.isArray(tasks));
    return categories.map(([category, tasks]) => ({ tasks, path: ['tasks', category] }));
  }
  if ('tasks' in data) return [{ tasks: data.tasks, path: ['tasks'] }];
  const tags = Object.entries(data).flatMap(([tag, value]) =>
    isObject(value) && Array.isArray(value.tasks) ? { tag, tasks: value.tasks } : [],
  );
  if (tags.length === 0)
    return Object.entries(data).flatMap(([key, tasks]) => (isTaskList(tasks) ? { tasks, path: [key] } : []));
  const prefixOf = (tag: string) => (tag === 'master' || tags.length === 1 ? '' : `${tag}:`);
  return tags.map(({ tag, tasks }) => ({ tasks, path: [tag, 'tasks'], prefix: prefixOf(tag) }));
}

/** Recognises a task list by its entries' keys. `completed` is not enough, since sample data often has it. */
function isTaskList(value: unknown): boolean {
  const isTask = (entry: unknown) =>
    isObject(entry) && ('passes' in entry || ('status' in entry && 'subtasks' in entry));
  return Array.isArray(value) && value.some(isTask);
}

function hasTaskLikeList(data: unknown, depth = 0): boolean {
  const isTaskLike = (entry: unknown) =>
    isObject(entry) &&
    ['title', 'description'].some((key) => key in entry) &&
    ['id', 'status', 'done', 'completed', 'passes'].some((key) => key in entry);
  if (Array.isArray(data) && data.some(isTaskLike)) return true;
  return (
    depth < 3 &&
    typeof data === 'object' &&
    Object.values(data ?? {}).some((value) => hasTaskLikeList(value, depth + 1))
  );
}

function criteriaOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.map((criterion) => textsIn(criterion).join(' '));
  return textsIn(value)
    .flatMap((text) => text.split('\n').map((line) => line.replace(/^\s*[-*] /, '')))
    .filter(Boolean);
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(textsIn);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}
