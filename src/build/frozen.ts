import { type ChangedFile, readChange } from '../gates/change.ts';
import type { GateFinding } from '../gates/finding.ts';
import { judgeFrozen } from '../gates/frozen/index.ts';
import { readEntryPoints } from '../gates/frozen/settings/entry-points.ts';
import { applyWaivers } from '../gates/waivers.ts';
import { editTree } from '../system/git/trees.ts';
import { listed } from '../system/text.ts';
import type { Context } from './types.ts';

/** Undoes each change to what is frozen in `anchor`, keeps the rest of the work, and says what it undid. */
export async function enforceFrozen(
  { workspace, commands, job, waivers, emit }: Context,
  anchor: string,
  writtenByRed: ChangedFile[] | 'in-red',
  becameChore = false,
): Promise<GateFinding[]> {
  const isChore = becameChore || job.kind === 'chore' || job.kind === 'change';
  const sinceAnchor = await readChange(workspace.git, anchor, workspace.tree);
  const rules = { mayCreateSettings: isChore || writtenByRed === 'in-red', mayChangeSettings: isChore };
  const entryPoints = await readEntryPoints(workspace.git, anchor, commands.settings.test, commands.settings.checks);
  const { findings, undo } = await judgeFrozen({
    sinceAnchor,
    writtenByRed: writtenByRed === 'in-red' ? [] : writtenByRed,
    entryPoints,
    ...rules,
  });

  const { remaining, waived } = applyWaivers(findings, waivers);
  const isWaived = (path: string) =>
    waived.some(({ file }) => file === path) && !remaining.some(({ file }) => file === path);
  const changes = undo.length > 0 ? await workspace.git.changes(anchor, workspace.tree) : [];
  const edits = undo
    .filter(({ path }) => !isWaived(path))
    .map((edit) => ({ ...edit, entry: changes.find(({ path }) => path === edit.path)?.before }));
  if (edits.length === 0) return findings;
  const ref = await workspace.save('frozen');
  await workspace.restore(await editTree(workspace.git, workspace.tree, edits));
  const text = `In ${job.label}, changes to frozen files were undone: ${listed(edits.map(({ path }) => path))} (saved in ${ref}).`;
  emit({ type: 'notice', level: 'info', text, about: 'set-aside' });
  return findings;
}
