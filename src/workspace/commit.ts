import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInside, isObject, parseJson, readIfPresent, writeAtomically } from '../system/files.ts';
import { Git, isObjectId } from '../system/git/git.ts';
import { runProcess } from '../system/process.ts';
import { hooksPathOf, signsCommits } from './repository.ts';
import type { Workspace } from './workspace.ts';

export interface CommitRequest {
  message: string;
  /** Set for a merge commit. */
  secondParent?: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
}

export type CommitResult =
  /** The commit is in the user's repository, and on no branch yet. */
  | { kind: 'committed'; commit: string }
  /** A hook changed what would be committed. `tree` holds the files as it left them. */
  | { kind: 'rewritten'; tree: string; paths: string[] }
  /** `what` says who refused: the `pre-commit` hook, a hook that checks the message, or git itself. */
  | { kind: 'refused'; what: 'code' | 'message' | 'git'; output: string };

/** Commits the workspace's tree with a real `git commit`, so that the user's hooks apply, and signs it if they sign. */
export async function commitTree(workspace: Workspace, request: CommitRequest): Promise<CommitResult> {
  const { tree, git } = workspace;
  const { value, left } = await workspace.run(() => runCommit(workspace, request));
  const rewritten = (paths: string[]) => ({ kind: 'rewritten', tree: left, paths }) as const;
  if (value.kind === 'refused') return left === tree ? value : rewritten(await git.changedPaths(tree, left));
  if (value.extraPaths.length > 0) return rewritten(value.extraPaths);
  if (signsCommits(workspace.options.repository)) return sign(workspace, value.object.toString(), request);
  const commit = await git.text(['hash-object', '-t', 'commit', '-w', '--stdin'], { input: value.object });
  return { kind: 'committed', commit };
}

async function runCommit(workspace: Workspace, { message, secondParent, env, timeoutMs, signal }: CommitRequest) {
  const { root, tempFolder, options } = workspace;
  const gitDir = workspace.prepareCommit();
  if (secondParent) writeAtomically(join(gitDir, 'MERGE_HEAD'), `${secondParent}\n`, { durable: false });
  const location = workspace.isCheckout ? { GIT_DIR: gitDir, GIT_WORK_TREE: root } : {};
  const messageFile = join(tempFolder, 'commit-message');
  const traceFile = join(tempFolder, 'commit-trace');
  rmSync(traceFile, { force: true });
  writeAtomically(messageFile, message, { durable: false });
  const hooks = `core.hooksPath=${hooksPathOf(options.repository)}`;
  const args = ['-c', hooks, 'commit', '--quiet', '--no-gpg-sign', '--cleanup=whitespace', '--file', messageFile];
  const { exitCode, ending, output } = await workspace.exec(
    {
      command: 'git',
      args,
      cwd: root,
      env: { ...env, ...location, GIT_TRACE2_EVENT: traceFile },
      deadlineMs: timeoutMs,
      signal,
    },
    { write: [gitDir], read: [resolve(root, hooksPathOf(options.repository))].filter((path) => !isInside(root, path)) },
  );
  const refused = (what: 'code' | 'message' | 'git', text = output) =>
    ({ kind: 'refused', what, output: text }) as const;
  if (ending !== 'exited') return refused('git', `git commit did not finish.\n${output}`);
  if (exitCode !== 0) {
    const hook = failedHook(readIfPresent(traceFile) ?? '');
    if (hook === 'pre-commit') return refused('code');
    return refused(hook?.endsWith('commit-msg') ? 'message' : 'git');
  }

  const committed = new Git(root, { GIT_DIR: gitDir });
  const object = await committed.bytes(['cat-file', 'commit', 'HEAD']);
  const [, tree = '', parent = null] = /^tree (\w+)\n(?:parent (\w+))?/.exec(object.toString('latin1')) ?? [];
  if (parent !== workspace.commit) return refused('git', 'A hook made a commit of its own, which no gate has judged.');
  return { kind: 'made', object, extraPaths: await committed.changedPaths(workspace.tree, tree) } as const;
}

/** Signs outside the sandbox, which hides the keys. That is safe because `commit-tree` runs no hooks. */
async function sign(
  { options, folder, tree, commit }: Workspace,
  unsigned: string,
  request: CommitRequest,
): Promise<CommitResult> {
  const stdinFile = join(folder, 'commit-message');
  writeAtomically(stdinFile, unsigned.slice(unsigned.indexOf('\n\n') + 2), { durable: false });
  const { exitCode, output } = await runProcess({
    command: 'git',
    args: [
      'commit-tree',
      '-S',
      ...[commit, request.secondParent].flatMap((parent) => (parent ? ['-p', parent] : [])),
      tree,
    ],
    cwd: options.repository.root,
    stdinFile,
    deadlineMs: request.timeoutMs,
    // A signing agent that git starts should serve the next commit too.
    keepDaemons: true,
    signal: request.signal,
  });
  const signed = output.split('\n').findLast(isObjectId);
  return exitCode === 0 && signed ? { kind: 'committed', commit: signed } : { kind: 'refused', what: 'git', output };
}

// git exits 1 whichever hook refused; only its trace tells them apart.
function failedHook(trace: string): string | undefined {
  const all = trace.split('\n').map(parseJson).filter(isObject);
  const events = all.filter(({ sid }) => sid === all[0]?.sid);
  const failure = events.findLast(({ event, code }) => event === 'child_exit' && code !== 0);
  const start = events.find(({ event, child_id }) => event === 'child_start' && child_id === failure?.child_id);
  return typeof start?.hook_name === 'string' ? start.hook_name : undefined;
}
