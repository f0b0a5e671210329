import { statOf } from '../../system/entries.ts';
import type { Rule } from './rules.ts';

/** macOS has no private mounts, so the temp folders are shared. */
const ALWAYS_WRITABLE = ['/dev', '/private/tmp', '/private/var/tmp', '/private/var/folders'];

/** A profile for macOS's `sandbox-exec`, in which the last line that matches wins. */
export function seatbeltProfile(rules: readonly Rule[]): string {
  const lines = [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    ...ALWAYS_WRITABLE.map((path) => `(allow file-write* (subpath ${quote(path)}))`),
    ...rules.flatMap(linesFor),
  ];
  return lines.join('\n');
}

function linesFor({ path, access }: Rule): string[] {
  const filter = `(subpath ${quote(path)})`;
  if (access === 'write') return [`(allow file-read-data file-write* ${filter})`];
  if (access === 'read') return [`(allow file-read-data ${filter})`, `(deny file-write* ${filter})`];
  // Names stay visible, or no path through a hidden folder could be resolved.
  const hide = `(deny file-read-data file-write* ${filter})`;
  return statOf(path)?.isSocket()
    ? [hide, `(deny network-outbound (remote unix-socket (path-literal ${quote(path)})))`]
    : [hide];
}

function quote(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&')}"`;
}
