import { reviewersFor } from '../agents/team.ts';
import type { Workplace } from '../agents/workplace.ts';
import { describeTier, tierOf } from '../reviewers/panel.ts';
import { listed } from '../system/text.ts';
import type { Run } from './run.ts';

/** What a person should know before walking away. */
export function announceRun(run: Run, makesCommits: boolean): void {
  const { session, workspace, team } = run;
  const isReviewed = session.record.kind !== 'fix';
  const outsiders = isReviewed ? reviewersFor(team, 'review-plan') : [];
  const tier = describeTier(tierOf(outsiders.length), outsiders, team.builder);
  session.notice('info', `Builder: ${team.builder}. ${isReviewed ? `Review tier: ${tier}` : 'There is no review'}.`);
  for (const name of team.absent) session.notice('warning', `The reviewer ${name} is not installed, and is left out.`);
  announceCalls(run, [team.builder, ...outsiders]);
  if (!makesCommits) return;
  const isAway = run.settings.worktree && session.record.kind === 'pipeline';
  session.notice(
    'info',
    isAway
      ? 'The agents work in worktrees, on what is committed. You may go on editing this checkout.'
      : "Edits made in this checkout while the run goes on count as the agent's.",
  );
  if (workspace.userPaths.length > 0 && !isAway) {
    session.notice(
      'info',
      `Your uncommitted changes are backed up and stay out of every commit: ${listed(workspace.userPaths)}.`,
    );
  }
  if (!workspace.head.branch) {
    session.notice(
      'warning',
      'HEAD is detached, so the commits will be on no branch. Use --branch NAME to put them on one.',
    );
  }
}

/** Where the calls to these agents will not be what the user may take them for. */
export function announceCalls({ session, team, settings }: Run<Workplace>, agents: string[]): void {
  const { replayFrom, budget } = settings.calls;
  if (replayFrom)
    session.notice('info', `Replaying ${replayFrom}: the replies are recorded; git, tests and gates are live.`);
  const unpriced = [...new Set(agents)].filter((name) => {
    const profile = team.profiles.get(name);
    return profile?.kind !== 'cli' || profile.cli !== 'claude';
  });
  if (budget.maxCostUsd !== undefined && unpriced.length > 0) {
    session.notice(
      'warning',
      `--max-cost cannot count ${listed(unpriced)}: no cost is reported. Add --max-tokens or --max-calls.`,
    );
  }
}
