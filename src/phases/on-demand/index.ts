import { blockingFindings, openFindings, renderFindings } from '../../reviewers/findings.ts';
import { newReview, type ReviewState, runOneRound } from '../../reviewers/loop.ts';
import { minutesByReviewer, REVIEWS_FOLDER } from '../../reviewers/minutes.ts';
import type { Panel } from '../../reviewers/panel.ts';
import { applyProbes, failingFiles, runProbes } from '../../reviewers/probes.ts';
import { conduct } from '../../runs/conduct.ts';
import type { Finish, Invocation, RunOf } from '../../runs/run.ts';
import { newRecord } from '../../state/record.ts';
import { nothingToResume } from '../../state/runs.ts';
import { describeUsage } from '../../state/usage.ts';
import { EXIT } from '../../system/errors.ts';
import { bullets, fillDocument } from '../../system/markdown.ts';
import { plural } from '../../system/text.ts';
import type { BenchState } from '../bench/index.ts';
import { probeInstructions } from '../cycle/code-review.ts';
import { benchBesidePipeline, readPlannedRun } from '../pipeline/planned-run.ts';
import { prepareSubject, type Subject } from './material.ts';

interface ReviewRequest extends Subject {
  runsProbes: boolean;
}

interface ReviewData {
  request: ReviewRequest;
  folder: string;
  review: ReviewState;
  bench: BenchState;
}

/** One round of review that only reports. Without a request, it resumes the one that was interrupted. */
export function reviewOnDemand(invocation: Invocation, request?: ReviewRequest): Promise<number> {
  return conduct<ReviewData>(invocation, {
    kind: 'review',
    makesCommits: false,
    view: () => ({ phases: ['review'], progress: () => ({ phase: 'review', sections: [] }) }),
    async open(stored) {
      const record = request ? newRecord('review', newReviewData(request)) : stored();
      if (record) return { record };
      throw nothingToResume('review');
    },
    async check(workspace) {
      if (request) await prepareSubject(workspace, readPlannedRun(invocation), request);
    },
    drive: review,
    summarize({ session: { data, record } }) {
      if (!data.review.panel) return undefined;
      const findings = renderFindings(data.review.findings) || 'No findings.';
      return fillDocument('review-report', {
        findings,
        questions: bullets(data.review.questions.map(({ question }) => question)),
        tier: record.tier ?? '',
        folder: data.folder,
        usage: describeUsage(record.usage),
      });
    },
  });
}

function newReviewData(request: ReviewRequest): ReviewData {
  const time = new Date().toISOString().replace(/[-:.]/g, '');
  const target = [request.target, request.section?.replace(/[^\w-]/g, '')].filter(Boolean).join('-');
  return { request, folder: `${REVIEWS_FOLDER}/on-demand/${target}-${time}`, review: newReview(), bench: {} };
}

async function review(run: RunOf<ReviewData>): Promise<Finish> {
  const { session, workspace, prompts } = run;
  const { request, folder, review: state } = session.data;
  const bench = benchBesidePipeline(run, session.data.bench);
  const runsProbes = request.runsProbes && request.target !== 'plan';
  if (runsProbes) bench.requireCommands('--probes needs one');
  const { step, section, material, notice } = await prepareSubject(workspace, readPlannedRun(session), request);
  if (notice) session.notice('info', notice);
  const probes = runsProbes ? probeInstructions(prompts, bench) : prompts.render('no-probes');
  const tryProbes = async (panel: Panel) => {
    const judged = await runProbes(session, { workspace, bench, section }, panel, state.findings);
    applyProbes(state.findings, panel, judged);
    // As text, or the project's runner might find them.
    for (const { path, content } of failingFiles(judged))
      session.writeDocument(`${folder}/probes/${path}.txt`, content);
  };

  session.emit({ type: 'phase_started', phase: 'review' });
  await runOneRound(run, {
    step,
    section,
    state,
    ...minutesByReviewer(session, () => folder),
    prompt: async (earlier) => prompts.render(step, { ...material, probes, earlier }),
    tryProbes: runsProbes ? tryProbes : undefined,
  });
  session.emit({ type: 'phase_finished', phase: 'review' });

  const blocking = blockingFindings(state.findings).length;
  const message = `The review has ${plural(openFindings(state.findings).length, 'open finding')}, ${blocking} blocking. Nothing was changed.`;
  return blocking > 0
    ? { state: 'failed', exitCode: EXIT.rejected, message }
    : { state: 'complete', exitCode: EXIT.done, message };
}
