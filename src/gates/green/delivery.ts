import { posix } from 'node:path';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { belongsToTests } from '../source/file-kinds.ts';
import { pathMatcher } from '../waivers.ts';
import { doubt, finding } from './findings.ts';

/** Checks that the work changed something, and that it touched every file and folder that the plan names. */
export function judgeDelivery(files: ChangedFile[], planned: string[]): GateFinding[] {
  if (files.length === 0) return [finding('no-change', 'No file was changed.')];
  return planned
    .filter((name) => !name.includes('*') && !files.some(({ path }) => isPlanned(path, [name])))
    .map((file) => doubt('file-untouched', 'The plan names this file, and it was neither made nor changed.', file));
}

/** Reports deleted or emptied files that the plan neither lists nor mentions in `words`. Tests have their own rules. */
export function judgeDeletions(files: ChangedFile[], planned: string[], words: string): GateFinding[] {
  const moved = new Set(files.map(({ renamedFrom }) => renamedFrom));
  const named = new Set(words.toLowerCase().split(/[^\w-]+/));
  return files
    .filter(({ status, before, after }) => status === 'deleted' || (before?.trim() && after?.trim() === ''))
    .filter(({ path, before }) => before?.trim() !== '' && !moved.has(path) && !belongsToTests(path))
    .filter(({ path }) => !isPlanned(path, planned) && !named.has(posix.parse(path).name.toLowerCase()))
    .map(({ path }) => doubt('unplanned-deletion', 'This file was deleted or emptied, and nobody asked for it.', path));
}

export function isPlanned(path: string, planned: string[]): boolean {
  return pathMatcher(planned)(path);
}
