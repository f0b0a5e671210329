import type { Git } from '../system/git/git.ts';
import { editTree, revertPaths } from '../system/git/trees.ts';

type Probes = readonly { path: string }[];

export function withoutProbes(git: Git, tree: string, probes: Probes): Promise<string> {
  const removals = probes.map(({ path }) => ({ path }));
  return editTree(git, tree, removals);
}

/** Copies the probe files from `source` into `tree`. */
export async function withProbes(git: Git, tree: string, probes: Probes, source: string): Promise<string> {
  if (probes.length === 0) return tree;
  return revertPaths(git, source, tree, (path) => probes.some((probe) => probe.path === path));
}
