import { editTree, revertPaths, type TreeEdit } from '../../system/git/trees.ts';
import type { Workspace } from '../../system/workspace/workspace.ts';

/** Moving reviewers' tests into and out of the trees of a cycle. Each result is pinned, since a record will name it. */

type Probes = readonly { path: string }[];

export async function withFiles(workspace: Workspace, tree: string, files: readonly TreeEdit[]): Promise<string> {
  const edited = await editTree(workspace.git, tree, files);
  if (edited !== tree) await workspace.pin(edited);
  return edited;
}

export function withoutProbes(workspace: Workspace, tree: string, probes: Probes): Promise<string> {
  const removals = probes.map(({ path }) => ({ path }));
  return withFiles(workspace, tree, removals);
}

/** `tree`, with the probes as `source` holds them. */
export async function withProbes(workspace: Workspace, tree: string, probes: Probes, source: string): Promise<string> {
  if (probes.length === 0) return tree;
  const edited = await revertPaths(workspace.git, source, tree, (path) => probes.some((probe) => probe.path === path));
  await workspace.pin(edited);
  return edited;
}
