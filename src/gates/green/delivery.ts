import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';

/** The work changed something, and each of the files and folders that the plan names. */
export function judgeDelivery(files: ChangedFile[], planned: string[]): GateFinding[] {
  if (files.length === 0) {
    const remedy = 'Do the work, or answer "blocked" and say what stops you.';
    return [{ gate: 'green', rule: 'no-change', message: 'No file was changed.', remedy, certain: true }];
  }
  const isTouched = (name: string) =>
    files.some(({ path }) => `${path}/`.startsWith(`${name.replace(/^\.\/|\/$/g, '')}/`));
  return planned
    .filter((name) => !isTouched(name) && !name.includes('*'))
    .map((file) => ({
      gate: 'green',
      rule: 'file-untouched',
      file,
      message: 'The plan names this file, and it was neither made nor changed.',
      remedy: 'Check that nothing was left out.',
      certain: false,
    }));
}
