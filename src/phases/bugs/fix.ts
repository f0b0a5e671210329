import { conduct } from '../../runs/conduct.ts';
import type { Invocation } from '../../runs/run.ts';
import { EXIT } from '../../system/errors.ts';
import { fillDocument } from '../../system/markdown.ts';
import { type BugData, type BugRequest, keepExhibits, openBug, prepareBugRun } from './bug.ts';
import { describeFix, mendBug } from './mend.ts';

const NO_DIAGNOSIS = { symptom: '', causes: '', others: '', findings: '', assumptions: '', tier: '' };

/** A failing test, the fix, the gates and one commit, with no plan and no review. Without a request, it resumes. */
export function runFix(invocation: Invocation, request?: BugRequest): Promise<number> {
  return conduct<BugData>(invocation, {
    kind: 'fix',
    makesCommits: true,
    view: () => ({ phases: ['fix'], progress: ({ landed }) => ({ phase: landed ? 'complete' : 'fix', sections: [] }) }),
    open: async (stored) => openBug('fix', request, stored, (data) => data),
    beforeStart: (session) => keepExhibits(session, request),
    async drive(run) {
      const { session } = run;
      session.emit({ type: 'phase_started', phase: 'fix' });
      await mendBug(await prepareBugRun(run), { brief: session.data.text });
      session.emit({ type: 'phase_finished', phase: 'fix' });
      return {
        state: 'complete',
        exitCode: EXIT.done,
        message: 'Done: the test failed before the fix, and passes with it.',
      };
    },
    summarize: (run) => run.session.data.landed && fillDocument('fix-report', { ...NO_DIAGNOSIS, ...describeFix(run) }),
  });
}
