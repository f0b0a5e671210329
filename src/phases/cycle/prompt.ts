import { testLabel, uniqueRefs } from '../../gates/results/test-names.ts';
import { bullets, fenced } from '../../system/markdown.ts';
import { listed } from '../../system/text.ts';
import type { TestRef } from '../../test-runners/types.ts';
import type { Cycle, CycleState, WorkStep } from './cycle.ts';

const MAX_LISTED = 100;

export function workPrompt(cycle: Cycle, step: WorkStep): string {
  const { run, bench, job, state } = cycle;
  const { prompts, settings, workspace } = run;
  const shared = prompts.render('builder', {
    context: fenced(job.context(), 'markdown'),
    test_command: fenced(bench.description, 'sh'),
    checks: fenced(settings.checks.join('\n'), 'sh'),
    user_files: fenced(listed(workspace.userPaths, MAX_LISTED)),
  });
  const name = job.prompts?.[step] ?? (step === 'green' && job.kind === 'chore' ? 'chore' : step);
  const task = prompts.render(name, {
    brief: fenced(job.brief, 'markdown'),
    rebuild: job.isRebuild ? prompts.render('rebuild') : '',
    tests: fenced(bullets(requiredTests(state).slice(0, MAX_LISTED).map(testLabel))),
    findings: fenced(state.repair?.findings),
    answered: state.repair?.ids.length === 0 ? prompts.render('answered') : '',
    conflicts: fenced(bullets(state.merge?.conflicts ?? [])),
    rulings: fenced(renderRulings(state)),
  });
  const { evidence, history = [] } = state.setback ?? {};
  const retry = evidence
    ? prompts.render('retry', { evidence: fenced(evidence), history: fenced(bullets(history)) })
    : '';
  return [shared, task, retry].filter(Boolean).join('\n');
}

/** Each of these must run and pass before the work is committed. */
export function requiredTests({ proofs, red, probes }: CycleState): TestRef[] {
  return uniqueRefs([...proofs.map(({ test }) => test), ...red, ...probes.flatMap(({ tests }) => tests)]);
}

export function renderRulings({ disputes }: Pick<CycleState, 'disputes'>): string {
  return bullets(
    disputes.map(
      ({ test, judge, upheld, reason }) =>
        `"${test}" ${upheld ? 'contradicts the spec' : 'stands'}, says ${judge}: ${reason}`,
    ),
  );
}
