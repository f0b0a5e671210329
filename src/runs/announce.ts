import { basename } from 'node:path';
import { reviewersFor, type Team } from '../agents/team.ts';
import { describeTier } from '../reviewers/panel.ts';
import { shortName } from '../system/git/repository.ts';
import { readGitStatus } from '../system/git/status.ts';
import { CONFIG_FILE, dependencyFolderOf, isToolCache } from '../system/paths.ts';
import { listed } from '../system/text.ts';
import { OWN_FOLDERS } from '../workspace/snapshots.ts';
import type { Run, RunEnvironment } from './run.ts';
import { SMALL_CHANGES } from './steps.ts';

/** Prints what the user should know before leaving the run unattended. */
export async function announceRun(run: Run, makesCommits: boolean): Promise<void> {
  const { session, workspace, branch, team } = run;
  const isReviewed = session.record.kind !== 'fix';
  const otherReviewers = isReviewed
    ? reviewersFor(team, SMALL_CHANGES.includes(session.record.kind) ? 'review-section' : 'review-plan')
    : [];
  const tier = describeTier(otherReviewers, team);
  session.notice('info', `Builder: ${team.builder}. ${isReviewed ? `Review tier: ${tier}` : 'There is no review'}.`);
  for (const name of team.absent) session.notice('warning', `The reviewer ${name} is not installed, and is left out.`);
  announceCalls(run, [team.builder, ...otherReviewers]);
  if (run.settings.project) session.notice('info', `This run is about the project in ${run.settings.project}.`);
  if (!makesCommits) return;
  if (workspace.isCheckout) {
    session.notice(
      'warning',
      'The agents work in this checkout. Until the run stops, do not edit files, commit, stash or switch branch here: ' +
        "that would be taken for an agent's work, or undone. You may edit the spec and the plan.",
    );
  } else {
    const target = branch.name ? `on ${shortName(branch.name)}` : 'on HEAD';
    session.notice(
      'info',
      `The agents work in a private workspace, so you can keep working here. Commits land ${target}.`,
    );
  }
  if (!branch.name) {
    session.notice(
      'warning',
      'HEAD is detached, so the commits will be on no branch. Use --branch NAME to put them on one.',
    );
  }
}

/** Says, once in a run, which of the user's changes the agents and the tests do not see. */
export async function warnOfUncommittedChanges({ session, workspace, branch }: Run, remedy: string): Promise<void> {
  if (workspace.isCheckout || session.record.usage.calls > 0) return;
  const paths = await listUncommitted({ workspace, branch });
  if (paths.length === 0) return;
  session.notice('warning', `Uncommitted changes are not seen by the agents or the tests: ${listed(paths)}. ${remedy}`);
}

/** Lists the user's uncommitted files, except those that the run reads from the checkout. */
export async function listUncommitted({ workspace, branch }: Pick<Run, 'workspace' | 'branch'>): Promise<string[]> {
  const { staged, modified, untracked } = await readGitStatus(branch.git);
  const inputs = workspace.options.inputs(branch.git.root);
  const isRead = (path: string) => inputs.covers(path) || OWN_FOLDERS.covers(path) || basename(path) === CONFIG_FILE;
  const paths = new Set([...staged, ...modified, ...untracked]);
  return [...paths].filter((path) => !isRead(path) && !dependencyFolderOf(path) && !isToolCache(path));
}

/** Says so if calls are replayed, or if their cost cannot be counted against --max-cost. */
export function announceCalls({ session, team, settings }: Run<RunEnvironment>, agents: string[]): void {
  const { replayFrom, budget } = settings.calls;
  if (replayFrom)
    session.notice('info', `Replaying ${replayFrom}: the replies are recorded; git, tests and gates are live.`);
  const unpriced = [...new Set(agents)].filter((name) => !team.profiles.get(name)?.adapter?.reportsCost);
  if (budget.maxCostUsd !== undefined && unpriced.length > 0) {
    session.notice(
      'warning',
      `--max-cost cannot count ${listed(unpriced)}: no cost is reported. Add --max-tokens or --max-calls.`,
    );
  }
}

/** Warns of each auto-detected CLI that the user may not expect to pay for. */
export function describeFoundAgents({ found = [], profiles, builder }: Team): string[] {
  return found.flatMap((name) => {
    const bills = profiles.get(name)?.adapter?.bills;
    const role = name === builder ? 'build' : 'review';
    const flag = name === builder ? '--builder' : '--reviewers';
    return bills
      ? `${name} was found on the PATH and will ${role}. Its calls are billed to ${bills}. Choose otherwise with ${flag}.`
      : [];
  });
}
