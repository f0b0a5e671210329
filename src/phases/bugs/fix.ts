import { runInRepository } from '../../runs/lifecycle.ts';
import type { Invocation } from '../../runs/run.ts';
import { EXIT } from '../../system/errors.ts';
import { fillDocument } from '../../system/markdown.ts';
import {
  type BugData,
  type BugRequest,
  isFixed,
  openBug,
  prepareBugRun,
  singlePhaseView,
  storeReferencedFiles,
} from './bug.ts';
import { buildFix, describeFix } from './build-fix.ts';

const NO_DIAGNOSIS = { symptom: '', causes: '', others: '', findings: '', assumptions: '', tier: '' };

/** A failing test, the fix, the gates and one commit, with no plan and no review. Without a request, it resumes. */
export function runFix(invocation: Invocation, request?: BugRequest): Promise<number> {
  return runInRepository<BugData>(invocation, {
    kind: 'fix',
    makesCommits: true,
    canUseCheckout: ({ uncommitted }) => !uncommitted,
    view: () => singlePhaseView('fix'),
    open: async (stored) => openBug('fix', request, stored, (data) => data),
    beforeStart: (session) => storeReferencedFiles(session, request),
    async drive(run) {
      const { session } = run;
      session.emit({ type: 'phase_started', phase: 'fix' });
      await buildFix(await prepareBugRun(run), { brief: session.data.text });
      session.emit({ type: 'phase_finished', phase: 'fix' });
      return {
        state: 'complete',
        exitCode: EXIT.done,
        message: 'Done: the test failed before the fix, and passes with it.',
      };
    },
    summarize: (run) =>
      isFixed(run.session.data) ? fillDocument('fix-report', { ...NO_DIAGNOSIS, ...describeFix(run) }) : undefined,
  });
}
