import { listed, plural } from '../../system/text.ts';
import { withAssets } from './assets.ts';
import { readItems } from './items.ts';
import { readSources } from './sources.ts';
import { isOpen, type SpecFile } from './spec.ts';

/** Reads what the user named, and refuses what its format does not allow. */
export function readSpec(root: string, sources: readonly string[], kept: readonly SpecFile[] = []): SpecFile[] {
  const files = withAssets(root, readSources(root, sources, kept), kept);
  readItems(files);
  return files;
}

/** Summarises the files, the counts and what was left out in one line. It is a warning if anything was left out. */
export function describeSpec(files: readonly SpecFile[]): { level: 'info' | 'warning'; text: string } {
  const { items, unread } = readItems(files);
  const assets = files.flatMap((file) => file.assets ?? []);
  const leftOut = files.flatMap((file) => file.leftOut ?? []);
  const exempt = items.filter(({ isDone, exemption }) => !isDone && exemption);
  const counts = [
    `${items.filter(isOpen).length} open`,
    `${items.filter(({ isDone }) => isDone).length} done`,
    ...[...new Set(exempt.map(({ exemption }) => exemption))].map((reason) => {
      const ids = exempt.filter(({ exemption }) => exemption === reason).map(({ id }) => id);
      return `${ids.length} ${reason} (${listed(ids, 3)})`;
    }),
  ];
  const beside = assets.length > 0 ? `, with ${plural(assets.length, 'file')} to go beside the prompt` : '';
  const names = files.map(({ name }) => name);
  const sentences = [
    `Read ${listed(names, 10)}${beside}: ${items.length > 0 ? counts.join(', ') : 'no requirement ids or checkboxes'}.`,
    ...(unread.length > 0 ? [`No ids were taken where ${unread.slice(0, 5).join('; ')}.`] : []),
    ...(leftOut.length > 0 ? [`Left out: ${listed(leftOut, 10)}.`] : []),
  ];
  return { level: sentences.length > 1 ? 'warning' : 'info', text: sentences.join(' ') };
}
