import { addressOf, PUSH_DEADLINE_MS, requireGh, runRemote } from '../../github/gh.ts';
import { remoteOf, repositoryOf } from '../../github/remotes.ts';
import type { PipelineData } from '../../phases/pipeline/state.ts';
import type { FoundRun } from '../../state/runs.ts';
import { NeedsPerson, UsageError } from '../../system/errors.ts';
import { Git } from '../../system/git/git.ts';
import type { Location } from '../../system/git/locate.ts';
import { currentBranch } from '../../system/git/repository.ts';
import { describeOutput } from '../../system/process.ts';
import { withInputFile } from '../../system/temp.ts';
import { oneLine } from '../../system/text.ts';
import { readBranchReport } from '../../ui/report/branch.ts';
import { renderMarkdown } from '../../ui/report/markdown.ts';
import { createMaskAt } from '../../workspace/local-secrets.ts';

const MAX_TITLE_LENGTH = 120;
const TRY_AGAIN = 'The commits are safe. Fix that, then run `angry-ralph report --pr`.';

/** Checks that `--pr` can work, before any model is paid, and returns the remote. The branch `wanted` need not exist yet. */
export async function checkPullRequest(root: string, wanted?: string | null, signal?: AbortSignal): Promise<string> {
  const git = new Git(root);
  const probe = (command: string, ...args: string[]) => runRemote({ cwd: root, signal }, command, ...args);
  requireGh('--pr');
  const branch = wanted ?? (await currentBranch(git))?.replace('refs/heads/', '');
  if (!branch) throw new UsageError('--pr needs a branch, and HEAD is detached.', 'Name one with --branch.');
  const remote = await remoteOf(git, branch);

  // `gh auth status` fails where any account's login has lapsed, even one that is not in use.
  const login = await probe('gh', 'auth', 'status');
  if (login.exitCode !== 0 && !/Logged in to/.test(login.output))
    throw new UsageError(
      `--pr needs gh to be logged in. ${describeOutput(login)}`,
      'Run `gh auth login`, or set GH_TOKEN.',
    );
  const heads = await probe('git', 'ls-remote', '--symref', remote, 'HEAD');
  if (heads.exitCode !== 0)
    throw new UsageError(
      `--pr cannot reach the remote ${remote}. ${describeOutput(heads)}`,
      'Fix that, or leave --pr off.',
    );
  if (heads.output.includes(`ref: refs/heads/${branch}\t`)) {
    throw new UsageError(
      `--pr would push to ${branch}, the default branch of ${remote}.`,
      'Name another branch with --branch; for work that is done, `git switch -c NAME` first.',
    );
  }
  const tip = (await git.resolve(`refs/heads/${branch}`)) ?? (await git.resolve('HEAD'));
  const trial = tip && (await probe('git', 'push', '--dry-run', '--no-verify', remote, `${tip}:refs/heads/${branch}`));
  if (trial && trial.exitCode !== 0)
    throw new UsageError(
      `--pr could not push ${branch} to ${remote}. ${describeOutput(trial)}`,
      'Fix that, or leave --pr off.',
    );
  return remote;
}

/** Pushes the branch that holds the run's commits, never by force, and returns the pull request's URL. Work that may not be merged yet opens as a draft. */
export async function openPullRequest(location: Location, found: FoundRun, signal?: AbortSignal): Promise<string> {
  const { root } = location;
  // The user may have moved the commits to a new branch, or have gone on to other work meanwhile.
  const atHead = await readBranchReport(location, found, { atHead: true });
  const holdsRun = atHead.commits.some(({ runs }) => runs.includes(found.record.id));
  const report = holdsRun ? atHead : await readBranchReport(location, found);
  const { branch } = report.run;
  if (report.commits.length === 0 || !branch) {
    throw new UsageError(
      `${branch ?? 'A detached HEAD'} holds no commit of this run to open a pull request for.`,
      'Switch to the branch that holds them.',
    );
  }
  const remote = await checkPullRequest(root, branch, signal);
  const mask = await createMaskAt(location);
  const perform = async (command: string, ...args: string[]) => {
    const result = await runRemote({ cwd: root, signal, deadlineMs: PUSH_DEADLINE_MS }, command, ...args);
    return { ...result, output: mask(result.output) };
  };
  const push = await perform('git', 'push', '--set-upstream', remote, `refs/heads/${branch}:refs/heads/${branch}`);
  if (push.exitCode !== 0)
    throw new NeedsPerson(`git could not push ${branch} to ${remote}. ${describeOutput(push)}`, TRY_AGAIN);

  const draft = ['yes', 'look-first'].includes(report.verdict.answer) ? [] : ['--draft'];
  const title = oneLine(report.title, MAX_TITLE_LENGTH);
  const head = await headOf(root, remote, branch, signal);
  return withInputFile(renderMarkdown(report) + closingLines(found), async (body) => {
    let result = await perform('gh', 'pr', 'create', '--head', head, '--title', title, '--body-file', body, ...draft);
    // The description may hold a person's edits by now, so a later report is a comment.
    if (result.exitCode !== 0 && /already exists/.test(result.output))
      result = await perform('gh', 'pr', 'comment', head, '--body-file', body);
    if (result.exitCode === 0) return result.output.match(/https?:\/\/\S+/g)?.at(-1) ?? describeOutput(result);
    throw new NeedsPerson(
      `${branch} is pushed, but gh could not open the pull request. ${describeOutput(result)}`,
      TRY_AGAIN,
    );
  });
}

/** From a fork, gh would look for a bare branch name in the base repository. */
async function headOf(root: string, remote: string, branch: string, signal?: AbortSignal): Promise<string> {
  const [owner] = (await repositoryOf(new Git(root), remote))?.split('/') ?? [];
  const base = owner && (await addressOf({ cwd: root, signal }, 'repo')).pathname.split('/')[1];
  return base && base.toLowerCase() !== owner ? `${owner}:${branch}` : branch;
}

/** Only a complete run of an issue may close it. */
function closingLines({ record, state }: FoundRun): string {
  const sources = record.kind === 'pipeline' && state === 'complete' ? (record.data as PipelineData).specFile : '';
  const issues = sources.split(', ').filter((source) => /^([\w.-]+\/[\w.-]+)?#\d+$/.test(source));
  return issues.map((issue) => `\nCloses ${issue}.\n`).join('');
}
