import { rmSync } from 'node:fs';
import { copyEntry } from '../entries.ts';
import { isObject, parseJson, readIfPresent, writeAtomically } from '../files.ts';
import { runProcess } from '../process.ts';
import { COMMIT_REFLOG_ACTION } from './head.ts';

export interface CommitRequest {
  message: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface CommitRefusal {
  /** What was refused: the code by `pre-commit`, the message by a message hook, or git itself failed. */
  kind: 'code' | 'message' | 'git';
  output: string;
}

export type CommitResult =
  | { kind: 'committed'; commit: string }
  /** A hook changed the files. Nothing was committed, and the workspace holds the hook's version. */
  | { kind: 'rewritten' }
  | CommitRefusal;

/** Runs a real `git commit` of `tree`, which `index` holds, so that the user's hooks and signing apply. */
export async function runCommit(
  root: string,
  index: string,
  tree: string,
  { message, env, timeoutMs, signal }: CommitRequest,
): Promise<CommitRefusal | undefined> {
  const [indexCopy, messageFile, traceFile] = [`${index}.commit`, `${index}.message`, `${index}.trace`];
  for (const stale of [`${indexCopy}.lock`, traceFile]) rmSync(stale, { force: true });
  copyEntry(index, indexCopy);
  writeAtomically(messageFile, message, { durable: false });
  const result = await runProcess({
    command: 'git',
    args: ['commit', '--quiet', '--cleanup=whitespace', '--file', messageFile],
    cwd: root,
    env: {
      ...env,
      GIT_INDEX_FILE: indexCopy,
      GIT_REFLOG_ACTION: `${COMMIT_REFLOG_ACTION} ${tree}`,
      GIT_TRACE2_EVENT: traceFile,
    },
    deadlineMs: timeoutMs,
    // A signing agent that git starts should serve the next commit too.
    keepDaemons: true,
    signal,
  });
  if (result.exitCode === 0) return undefined;
  if (result.ending !== 'exited') return { kind: 'git', output: `git commit did not finish.\n${result.output}` };
  const hook = failedHook(readIfPresent(traceFile) ?? '');
  if (hook === 'pre-commit') return { kind: 'code', output: result.output };
  return { kind: hook?.endsWith('commit-msg') ? 'message' : 'git', output: result.output };
}

// git exits 1 whichever hook refused; only its trace tells them apart.
function failedHook(trace: string): string | undefined {
  const all = trace.split('\n').map(parseJson).filter(isObject);
  const events = all.filter(({ sid }) => sid === all[0]?.sid);
  const failure = events.findLast(({ event, code }) => event === 'child_exit' && code !== 0);
  const start = events.find(({ event, child_id }) => event === 'child_start' && child_id === failure?.child_id);
  return typeof start?.hook_name === 'string' ? start.hook_name : undefined;
}
