import { readItems } from './items.ts';
import { readSources } from './sources.ts';
import type { SpecFile } from './spec.ts';

/** Reads what the user named, and refuses what its format does not allow. */
export function readSpec(root: string, sources: readonly string[], kept: readonly SpecFile[] = []): SpecFile[] {
  const files = readSources(root, sources, kept);
  readItems(files);
  return files;
}
