import { changedFile } from '../../src/gates/change.ts';

/** Makes changes to one file. An edit that finds nothing throws, so no case passes by changing nothing. */
export const editor = (path, text) => (from, to) => {
  const edited = text.replace(from, to);
  if (edited === text) throw new Error(`${from} is not in ${path}`);
  return changedFile(path, text, edited);
};
