import { z } from 'zod';
import { isObject } from '../../system/files.ts';
import { lineOfPath } from './data-files.ts';
import { idFromText, saysManual } from './ids.ts';
import { brokenSpec, type Reading, type SpecFile, type SpecItem } from './spec.ts';

type Path = (string | number)[];

const CLOSED = /^(done|completed?|cancell?ed|deferred)$/i;
/** What the tools that own these files write into them as work goes on. */
const PROGRESS_KEYS = new Set([
  'passes',
  'status',
  'completed',
  'updated',
  'updatedAt',
  'lastModified',
  'completedCount',
]);

const words = z.union([z.string(), z.number()], 'must be text').transform(String).nullish();
const mark = z.preprocess(
  (value) => (typeof value === 'string' && /^(true|yes|false|no)$/i.test(value) ? /^[ty]/i.test(value) : value),
  z.boolean('must be true or false').nullish(),
);
const list = z.array(z.unknown(), 'must be a list').nullish();
const taskSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { title: value } : value),
  z
    .object(
      {
        ...{ id: words, title: words, description: words, details: words, testStrategy: words, status: words },
        ...{ passes: mark, completed: mark, acceptanceCriteria: list, subtasks: list },
      },
      'must be a task, with a title',
    )
    .refine(({ id, title, description }) => id || title || description, 'needs an id or a title'),
);

/** `prd.json`, task-master's `tasks.json` and ralphy's YAML. Other data, such as an API's schema, has no items. */
export function readTaskLists(file: SpecFile, data: unknown): Reading {
  const refuse = (path: PropertyKey[], reason: string) =>
    brokenSpec(file.name, lineOfPath(file.text, path), `${z.core.toDotPath(path)} ${reason}`);

  const readList = (tasks: unknown, path: Path, prefix = '', parent?: SpecItem): SpecItem[] => {
    if (!Array.isArray(tasks)) throw refuse(path, 'must be a list');
    const ids = new Set<string>();
    return tasks.flatMap((entry, index) => {
      const { data: task, error } = taskSchema.safeParse(entry);
      const [issue] = error?.issues ?? [];
      if (!task) throw refuse([...path, index, ...(issue?.path ?? [])], issue?.message ?? 'is not a task');
      if (task.id && ids.has(task.id)) throw refuse([...path, index, 'id'], `repeats the id ${task.id}`);
      if (task.id) ids.add(task.id);

      const criteria = (task.acceptanceCriteria ?? []).filter((criterion) => typeof criterion === 'string');
      const text = [task.title, task.description, task.details, task.testStrategy, ...criteria]
        .filter(Boolean)
        .join('\n');
      const ownId = task.id && (task.id.startsWith(prefix) ? task.id : prefix + task.id);
      const item: SpecItem = {
        id: ownId || idFromText(task.title ?? text),
        text,
        isDone: Boolean(task.passes || task.completed || CLOSED.test(task.status ?? '') || parent?.isDone),
        weight: saysManual(task.title ?? '') ? 'check' : ownId ? 'required' : 'tracked',
        parent: parent?.id,
      };
      const checks = criteria.flatMap((criterion, place): SpecItem[] =>
        saysManual(criterion)
          ? [{ id: `${item.id}.${place + 1}`, text: criterion, isDone: item.isDone, weight: 'check' }]
          : [],
      );
      return [item, ...checks, ...readList(task.subtasks ?? [], [...path, index, 'subtasks'], `${item.id}.`, item)];
    });
  };

  const items = findLists(data).flatMap(({ tasks, path, prefix }) => readList(tasks, path, prefix));
  const withoutProgress = (key: string, value: unknown) =>
    items.length > 0 && PROGRESS_KEYS.has(key) ? undefined : value;
  return { items, essence: JSON.stringify(data, withoutProgress) ?? '' };
}

function findLists(data: unknown): { tasks: unknown; path: Path; prefix?: string }[] {
  if (!isObject(data)) return [];
  if ('userStories' in data) return [{ tasks: data.userStories, path: ['userStories'] }];
  if (isObject(data.tasks)) {
    const categories = Object.entries(data.tasks).filter(([, tasks]) => Array.isArray(tasks));
    return categories.map(([category, tasks]) => ({ tasks, path: ['tasks', category] }));
  }
  if ('tasks' in data) return [{ tasks: data.tasks, path: ['tasks'] }];
  const tags = Object.entries(data).flatMap(([tag, value]) =>
    isObject(value) && 'tasks' in value ? { tag, tasks: value.tasks } : [],
  );
  const prefixOf = (tag: string) => (tag === 'master' || tags.length === 1 ? '' : `${tag}:`);
  return tags.map(({ tag, tasks }) => ({ tasks, path: [tag, 'tasks'], prefix: prefixOf(tag) }));
}
