import { type ChangedFile, readChange } from '../../gates/change.ts';
import type { GateFinding } from '../../gates/finding.ts';
import { judgeFrozen } from '../../gates/frozen/index.ts';
import { readEntryPoints } from '../../gates/frozen/settings/entry-points.ts';
import { applyWaivers } from '../../gates/waivers.ts';
import { editTree } from '../../system/git/trees.ts';
import type { Cycle } from './cycle.ts';

/** Undoes each change to what must hold still since `anchor`, keeps the rest of the work, and says what it undid. */
export async function enforceFrozen(
  { run, bench, job, state }: Cycle,
  anchor: string,
  writtenByRed: ChangedFile[],
): Promise<GateFinding[]> {
  const { workspace, settings } = run;
  const isChore = job.kind === 'chore';
  const sinceAnchor = await readChange(workspace.git, anchor, workspace.tree);
  const rules = { mayCreateSettings: isChore || state.step === 'red', mayChangeSettings: isChore };
  const entryPoints = await readEntryPoints(workspace.git, anchor, bench.commands, settings.checks);
  const { findings, undo } = await judgeFrozen({ sinceAnchor, writtenByRed, entryPoints, ...rules });

  const { standing, waived } = applyWaivers(findings, settings.waivers);
  const isWaived = (path: string) =>
    waived.some(({ file }) => file === path) && !standing.some(({ file }) => file === path);
  const changes = undo.length > 0 ? await workspace.git.changes(anchor, workspace.tree) : [];
  const edits = undo
    .filter(({ path }) => !isWaived(path))
    .map((edit) => ({ ...edit, entry: changes.find(({ path }) => path === edit.path)?.before }));
  await workspace.setAside('frozen', await editTree(workspace.git, workspace.tree, edits));
  return findings;
}
