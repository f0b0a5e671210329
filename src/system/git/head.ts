import * as z from 'zod/mini';
import type { Git } from './git.ts';
import { currentBranch, unfinishedOperation } from './repository.ts';

const REFLOG_MESSAGE = ['-m', 'angry-ralph: put back'];

export const headSchema = z.object({
  /** Null on a detached HEAD. */
  branch: z.nullable(z.string()),
  /** Null before the first commit. */
  commit: z.nullable(z.string()),
});
export type Head = z.infer<typeof headSchema>;

export async function readHead(git: Git): Promise<Head> {
  const both = await git.textIfOk(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--']);
  const [commit, name] = both?.split('\n') ?? [];
  if (!commit || !name) return { branch: await currentBranch(git), commit: null };
  return { branch: name === 'HEAD' ? null : name, commit };
}

export function isSameHead(a: Head, b: Head): boolean {
  return a.branch === b.branch && a.commit === b.commit;
}

/** Points HEAD and its branch where they were, and leaves the working files alone. */
export async function resetHead(git: Git, gitDir: string, { branch, commit }: Head): Promise<void> {
  const operation = unfinishedOperation(gitDir);
  if (operation) await git.textIfOk([operation, '--quit']);
  if (commit) await git.text(['update-ref', ...REFLOG_MESSAGE, '--no-deref', branch ?? 'HEAD', commit]);
  else if (branch) await git.text(['update-ref', '-d', branch]);
  if (branch) await git.text(['symbolic-ref', ...REFLOG_MESSAGE, 'HEAD', branch]);
}
