import type { Prompts } from '../agents/prompts.ts';
import type { Git } from '../system/git/git.ts';
import { diffText } from '../system/git/trees.ts';
import { bullets, fenced } from '../system/markdown.ts';
import { isLockFile } from '../system/paths.ts';

const MAX_DIFF_LENGTH = 300_000;

/** The change for a reviewer: whole files' diffs while they fit, and the names of the rest. */
export async function describeChange(git: Git, from: string, to: string): Promise<string> {
  const shown: string[] = [];
  const leftOut: string[] = [];
  let room = MAX_DIFF_LENGTH;
  for (const diff of (await diffText(git, from, to, ['--find-renames'])).toString().split(/^(?=diff --git )/m)) {
    const path = /^diff --git .* "?b\/(.*?)"?$/m.exec(diff)?.[1] ?? '';
    if (isLockFile(path) || diff.length > room) leftOut.push(path);
    else {
      shown.push(diff);
      room -= diff.length;
    }
  }
  const rest =
    leftOut.length > 0 ? `Also changed, and left out here; read them in the workspace:\n${bullets(leftOut)}` : '';
  return fenced(shown.join('') + rest, 'diff');
}

export function probeInstructions(prompts: Prompts, testCommand: string): string {
  return prompts.render('probes', { test_command: fenced(testCommand, 'sh') });
}
