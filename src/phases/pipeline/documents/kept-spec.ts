import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { readItems } from '../../../plan/specs/items.ts';
import { listSource } from '../../../plan/specs/sources.ts';
import { joinSpec, type SpecFile, type SpecItem, sourcesOf } from '../../../plan/specs/spec.ts';
import { isInside, unlessMissing } from '../../../system/files.ts';
import { bullets, fenced } from '../../../system/markdown.ts';
import { oneLine } from '../../../system/text.ts';
import type { Pipeline, Stored } from '../state.ts';

/** The run's own copy of its spec, from which it works whatever becomes of the source. */

export function keepSpec({ session }: Stored, files: SpecFile[]): void {
  const { data, attachments } = session;
  data.specFile = sourcesOf(files).join(', ');
  data.specFiles = attachments.put(files);
  data.spec = attachments.put(joinSpec(files));
}

export function keptSpec({ session: { data, attachments } }: Stored): SpecFile[] {
  return data.specFiles ? attachments.get(data.specFiles) : [];
}

export function itemsOf(source: Stored): SpecItem[] {
  return readItems(keptSpec(source)).items;
}

/** What a planner is told of the ids that its plan will be held to. */
export function describeItems(pipeline: Pipeline): string {
  const items = itemsOf(pipeline);
  const list = (wanted: boolean) =>
    fenced(bullets(items.flatMap(({ id, text, isDone }) => (isDone === wanted ? `${id}: ${oneLine(text, 100)}` : []))));
  return items.length > 0 ? pipeline.prompts.render('spec-items', { open: list(false), done: list(true) }) : '';
}

/** From the repository's root where it lies inside, else absolute. */
export function nameOf(root: string, path: string): string {
  const real = withRealFolder(path);
  return isInside(root, real) ? relative(root, real) || '.' : real;
}

/** The spec's files under `root`: with all that its folders hold there. */
export function listSpecFiles(root: string, files: SpecFile[], named: string[] = []): string[] {
  const sources = [...sourcesOf(files.filter(({ isCopy }) => !isCopy)), ...named];
  return sources
    .flatMap((name) => listSource(root, name))
    .map((name) => withRealFolder(resolve(root, name)))
    .flatMap((path) => [path, unlessMissing(() => realpathSync(path)) ?? path])
    .filter((path) => isInside(root, path))
    .map((path) => relative(root, path));
}

function withRealFolder(path: string): string {
  return join(unlessMissing(() => realpathSync(dirname(path))) ?? dirname(path), basename(path));
}
