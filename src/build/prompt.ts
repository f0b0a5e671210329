import { testLabel } from '../gates/results/test-names.ts';
import type { Start } from '../plan/plan.ts';
import { bullets, fenced } from '../system/markdown.ts';
import { type BuildState, requiredTests, type WorkStep } from './state.ts';
import type { Context, Job } from './types.ts';

const MAX_LISTED = 100;
const MAX_SPEC_LENGTH = 100_000;

export function workPrompt({ job, prompts, commands }: Context, state: BuildState, step: WorkStep): string {
  const shared = prompts.render('builder', {
    spec: specFor(job),
    context: fenced(job.context, 'markdown'),
    test_command: fenced(commands.description, 'sh'),
    checks: fenced(commands.settings.checks.join('\n'), 'sh'),
    start: describeStart(commands.settings.start),
  });
  const isChore = job.kind === 'chore' || state.isChore;
  const name = job.prompts?.[step] ?? (step === 'green' && isChore ? 'chore' : step);
  const task = prompts.render(name, {
    brief: fenced(job.brief, 'markdown'),
    rebuild: job.isRebuild ? prompts.render('rebuild') : '',
    tests: fenced(bullets(requiredTests(state).slice(0, MAX_LISTED).map(testLabel))),
    findings: fenced(state.repair?.findings),
    answered: state.repair?.ids.length === 0 ? prompts.render('answered') : '',
    conflicts: fenced(bullets(state.merge?.conflicts ?? [])),
    rulings: fenced(renderRulings(state)),
  });
  const { evidence, history = [] } = state.lastFailure ?? {};
  const retry = evidence
    ? prompts.render('retry', { evidence: fenced(evidence), history: fenced(bullets(history)) })
    : '';
  return [shared, task, retry].filter(Boolean).join('\n');
}

export function describeStart(start: Start | undefined): string {
  return fenced(start && `${start.command}\n# ${start.url}`, 'sh');
}

/** The spec for a prompt. Empty if the brief contains it, or if it is very long and the job is only a part of it. */
export function specFor({ spec, brief, isWholeWork }: Job): string {
  const isLeftOut = brief.includes(spec) || (spec.length > MAX_SPEC_LENGTH && !isWholeWork);
  return isLeftOut ? '' : fenced(spec, 'markdown');
}

export function renderRulings({ disputes }: Pick<BuildState, 'disputes'>): string {
  return bullets(
    disputes.map(
      ({ test, judge, upheld, reason }) =>
        `"${test}" ${upheld ? 'contradicts the spec' : 'stands'}, says ${judge}: ${reason}`,
    ),
  );
}
