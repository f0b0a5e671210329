import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { AttachedFile } from '../../../agents/port.ts';
import { readItems } from '../../../plan/specs/items.ts';
import { listSource } from '../../../plan/specs/sources.ts';
import { isOpen, joinSpec, type SpecFile, type SpecItem, sourcesOf } from '../../../plan/specs/spec.ts';
import { isInside, unlessMissing } from '../../../system/files.ts';
import { bullets, fenced } from '../../../system/markdown.ts';
import { oneLine } from '../../../system/text.ts';
import type { Pipeline, Stored } from '../state.ts';

/** Stores the run's own copy of the spec, so that the run does not depend on the source files. */

export function storeSpec({ session }: Stored, files: SpecFile[]): void {
  const { data, attachments } = session;
  data.specFile = sourcesOf(files).join(', ');
  data.specFiles = attachments.put(files);
  data.spec = attachments.put(joinSpec(files));
}

export function storedSpec({ session: { data, attachments } }: Stored): SpecFile[] {
  return data.specFiles ? attachments.get(data.specFiles) : [];
}

export function itemsOf(source: Stored): SpecItem[] {
  return readItems(storedSpec(source)).items;
}

/** Lists the spec's item ids for the planner, whose plan is checked against them. */
export function describeItems(pipeline: Pipeline): string {
  const items = itemsOf(pipeline);
  const list = (isWanted: (item: SpecItem) => unknown) =>
    fenced(
      bullets(
        items
          .filter(isWanted)
          .map(({ id, text, exemption }) => `${id}${exemption ? ` (${exemption})` : ''}: ${oneLine(text, 100)}`),
      ),
    );
  const lists = {
    open: list(isOpen),
    done: list(({ isDone }) => isDone),
    exempt: list((item) => !item.isDone && item.exemption),
  };
  return items.length > 0 ? pipeline.prompts.render('spec-items', lists) : '';
}

/** The spec's pictures and linked files, to attach to a prompt. */
export function assetsOf(source: Stored): AttachedFile[] {
  return storedSpec(source).flatMap(({ name: origin, assets = [] }) =>
    assets.map(({ name, base64 }) => ({ name, origin, bytes: Buffer.from(base64, 'base64') })),
  );
}

/** The path relative to the repository's root if it is inside, and otherwise absolute. */
export function nameOf(root: string, path: string): string {
  const real = withRealFolder(path);
  return isInside(root, real) ? relative(root, real) || '.' : real;
}

/** The spec's files under `root`, including the contents of its folders. */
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
