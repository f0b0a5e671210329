import { blockingFindings, openFindings, renderFindings } from '../../reviewers/findings.ts';
import { newReview, type ReviewState } from '../../reviewers/loop.ts';
import { probeInstructions } from '../../reviewers/material.ts';
import { runProbes } from '../../reviewers/probes.ts';
import type { CommandsState } from '../../runs/commands.ts';
import { runInRepository } from '../../runs/lifecycle.ts';
import { logByReviewer, REVIEWS_FOLDER } from '../../runs/review-log.ts';
import { runRound } from '../../runs/review-loop.ts';
import type { Finish, Invocation, RunOf } from '../../runs/run.ts';
import { newRecord } from '../../state/record.ts';
import { nothingToResume } from '../../state/runs.ts';
import { describeUsage } from '../../state/usage.ts';
import { EXIT } from '../../system/errors.ts';
import { bullets, fillDocument } from '../../system/markdown.ts';
import { plural } from '../../system/text.ts';
import { assetsOf } from '../pipeline/documents/stored-spec.ts';
import { commandsWithPlanDefaults, readPlannedRun } from '../pipeline/planned-run.ts';
import { prepareSubject, type Subject } from './material.ts';

interface ReviewRequest extends Subject {
  runsProbes: boolean;
}

interface ReviewData {
  request: ReviewRequest;
  folder: string;
  review: ReviewState;
  commands: CommandsState;
}

/** One round of review that only reports. Without a request, it resumes the one that was interrupted. */
export function reviewOnDemand(invocation: Invocation, request?: ReviewRequest): Promise<number> {
  return runInRepository<ReviewData>(invocation, {
    kind: 'review',
    makesCommits: false,
    canUseCheckout: ({ request }) => request.runsProbes,
    view: () => ({ phases: ['review'], progress: () => ({ phase: 'review', sections: [] }) }),
    async open(stored) {
      const record = request ? newRecord('review', newReviewData(request)) : stored();
      if (record) return { record };
      throw nothingToResume('review');
    },
    async check({ branch }) {
      if (request) await prepareSubject(branch.git, readPlannedRun(invocation), request);
    },
    drive: review,
    summarize({ session: { data, record } }) {
      if (!data.review.reviewers) return undefined;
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
  return { request, folder: `${REVIEWS_FOLDER}/on-demand/${target}-${time}`, review: newReview(), commands: {} };
}

async function review(run: RunOf<ReviewData>): Promise<Finish> {
  const { session, workspace, branch, prompts } = run;
  const { request, folder, review: state } = session.data;
  const planned = readPlannedRun(session);
  const { step, section, material, notice, tree } = await prepareSubject(branch.git, planned, request);
  if (planned) run.caller.attach(() => assetsOf(planned));
  if (notice) session.notice('info', notice);
  if (tree) await workspace.restore(tree);
  const commands = await commandsWithPlanDefaults(run, session.data.commands).open();
  const runsProbes = request.runsProbes && request.target !== 'plan';
  if (runsProbes) commands.require('--probes needs one');
  const probes = runsProbes ? probeInstructions(prompts, commands.description) : prompts.render('no-probes');
  const probe = async () => {
    const { findings, files } = await runProbes(commands.runner(workspace, section), session.report, state);
    // Saved as .txt, so that the project's test runner does not pick them up.
    for (const { path, content } of files) session.writeDocument(`${folder}/probes/${path}.txt`, content);
    return findings;
  };

  session.emit({ type: 'phase_started', phase: 'review' });
  await runRound(run, {
    step,
    section,
    review: state,
    log: logByReviewer(run, () => folder),
    prompt: async (earlier) => prompts.render(step, { spec: '', whole: '', page: '', ...material, probes, earlier }),
    probe: runsProbes ? probe : undefined,
  });
  await workspace.restore(workspace.commitTree);
  session.emit({ type: 'phase_finished', phase: 'review' });

  const blocking = blockingFindings(state.findings).length;
  const message = `The review has ${plural(openFindings(state.findings).length, 'open finding')}, ${blocking} blocking. Nothing was changed.`;
  return blocking > 0
    ? { state: 'failed', exitCode: EXIT.rejected, message }
    : { state: 'complete', exitCode: EXIT.done, message };
}
