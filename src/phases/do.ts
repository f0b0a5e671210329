import type { BuildState } from '../build/state.ts';
import type { Job } from '../build/types.ts';
import { writeBody } from '../land/body.ts';
import { changeSubject } from '../land/subject.ts';
import { renderFindings } from '../reviewers/findings.ts';
import { runInRepository } from '../runs/lifecycle.ts';
import { logByRound, REVIEWS_FOLDER } from '../runs/review-log.ts';
import type { Invocation, RunOf } from '../runs/run.ts';
import { EXIT } from '../system/errors.ts';
import { fillDocument } from '../system/markdown.ts';
import { plural } from '../system/text.ts';
import {
  type BugData,
  type BugRequest,
  isFixed,
  openBug,
  prepareBugRun,
  singlePhaseView,
  storeReferencedFiles,
} from './bugs/bug.ts';
import { buildFix, describeFix } from './bugs/build-fix.ts';

export const CHANGE: Partial<Job> = {
  label: 'The change',
  kind: 'change',
  reviewStep: 'review-section',
  needsFailingTest: false,
  prompts: { green: 'do' },
};

/** One small change with its tests from one call, the gates, one review and one commit. Without a request, it resumes. */
export function runChange(invocation: Invocation, request?: BugRequest): Promise<number> {
  return runInRepository<BugData>(invocation, {
    kind: 'do',
    makesCommits: true,
    view: () => singlePhaseView('change'),
    open: async (stored) => openBug('do', request, stored, (data) => data),
    beforeStart: (session) => storeReferencedFiles(session, request),
    async drive(run) {
      const { session, settings } = run;
      const { text } = session.data;
      session.emit({ type: 'phase_started', phase: 'change' });
      await buildFix(await prepareBugRun(run), {
        brief: text,
        reviewLog: logByRound(run, `${REVIEWS_FOLDER}/do`),
        job: () => CHANGE,
        message: ({ subject, red, summary }) => ({
          subject: changeSubject(settings, subject, text, red.length > 0 ? 'feat' : 'chore'),
          body: writeBody(summary, `The request was: ${text}`),
        }),
      });
      session.emit({ type: 'phase_finished', phase: 'change' });
      return {
        state: 'complete',
        exitCode: EXIT.done,
        message: `Done: ${describeEvidence(session.data.build as BuildState)}`,
      };
    },
    summarize,
  });
}

function describeEvidence({ red, accepted }: BuildState): string {
  if (red.length === 0) return 'the change passed the gates and its review. No test shows it.';
  if (accepted?.isByExitCode)
    return `with ${plural(red.length, 'new test')}, the suite failed on the old code and passes on the new. Its runner gave no result per test.`;
  return `${plural(red.length, 'test')} failed on the old code, and ${red.length > 1 ? 'pass' : 'passes'} on the new.`;
}

function summarize(run: RunOf<BugData>): string | undefined {
  const { data, record } = run.session;
  if (!isFixed(data)) return undefined;
  const findings = renderFindings(data.build?.review?.findings ?? []);
  return fillDocument('change-report', { ...describeFix(run), findings, tier: record.tier ?? '' });
}
