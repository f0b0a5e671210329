import type { Git } from '../../../src/system/git/git.ts';
import { revertPaths } from '../../../src/system/git/trees.ts';
import type { Secret } from '../../../src/system/secrets.ts';
import { type Checkpoint, treesOfCheckpoint } from './payloads.ts';

/**
 * Replaces each tree that the payload names with one in which the files that contain a secret are reverted to the
 * base. The gates refuse such files, but refused work goes through the exchange too.
 */
export async function withoutSecrets<T extends { checkpoint: Checkpoint }>(
  git: Git,
  secrets: readonly Secret[],
  payload: T,
): Promise<T> {
  if (secrets.length === 0) return payload;
  const { checkpoint } = payload;
  const input = secrets.map(({ value }) => `${value}\n`).join('');
  const cleanTrees = new Map<string, string>();
  for (const tree of treesOfCheckpoint(checkpoint)) {
    const matches = await git.fields(['grep', '--no-color', '-Flz', '-f', '-', tree, '--'], { input, mayExit: 1 });
    const hasSecret = (path: string) => matches.includes(`${tree}:${path}`);
    cleanTrees.set(tree, await revertPaths(git, checkpoint.state.base, tree, hasSecret));
  }
  return mapStrings(payload, (text) => cleanTrees.get(text) ?? text);
}

/** Returns a copy of a JSON value with `change` applied to every string in it. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  const replacer = (_key: string, each: unknown) => (typeof each === 'string' ? change(each) : each);
  return JSON.parse(JSON.stringify(value, replacer));
}
