import { clean } from '../../runs/clean.ts';
import { EXIT } from '../../system/errors.ts';
import { plural, printable } from '../../system/text.ts';
import { printResult } from '../../ui/result.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { requireOutsideSandbox } from '../sandbox.ts';

export default async function cleanCommand({ options }: CommandInput): Promise<number> {
  const { location } = resolveLocation(options);
  requireOutsideSandbox(location);
  const result = await clean(location, options.saved === true, (text) => process.stderr.write(`${printable(text)}\n`));
  const { workspaces, deleted, kept } = result;
  const pieces = (names: string[]) => `${plural(names.length, 'piece')} of work that runs had set aside`;
  const lines = [
    workspaces.length > 0 ? `Removed ${plural(workspaces.length, 'workspace')}.` : 'There are no workspaces to remove.',
  ];
  if (deleted.length > 0) lines.push(`Deleted ${pieces(deleted)}.`);
  if (kept.length > 0)
    lines.push(`Kept ${pieces(kept)}; \`angry-ralph clean --saved\` deletes them:`, ...kept.map((name) => `  ${name}`));
  printResult(options, result, lines.join('\n'));
  return EXIT.done;
}
