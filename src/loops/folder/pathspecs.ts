import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../../system/errors.ts';
import { AS_PATHSPECS, Git } from '../../system/git/git.ts';

/** Asks git itself, through an empty repository, since the project may have none. */
export async function checkScope(root: string, cwd: string, scope: readonly string[]): Promise<void> {
  const doubtful = scope.filter((spec) => spec !== '.');
  if (doubtful.length === 0) return;
  const scratch = mkdtempSync(join(tmpdir(), 'angry-ralph-scope-'));
  try {
    const git = new Git(cwd, { GIT_DIR: scratch, GIT_WORK_TREE: root });
    await git.text(['init', '--quiet', '--template=']);
    for (const spec of doubtful) {
      if ((await git.textIfOk(['ls-files', '--', spec], AS_PATHSPECS)) !== undefined) continue;
      throw new UsageError(
        `--progress-scope ${spec} is not a git pathspec inside this project.`,
        "Give one such as src/ or '*.py'.",
      );
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
