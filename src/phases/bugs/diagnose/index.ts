import { renderFindings } from '../../../reviewers/findings.ts';
import { runInRepository } from '../../../runs/lifecycle.ts';
import { logByRound } from '../../../runs/review-log.ts';
import type { Finish, Invocation } from '../../../runs/run.ts';
import { renderDecisions } from '../../../state/decisions.ts';
import { EXIT, Rejected, UsageError } from '../../../system/errors.ts';
import { bullets, fenced, fillDocument } from '../../../system/markdown.ts';
import { type BugRequest, hintAtUncommitted, openBug, prepareBugRun, storeReferencedFiles } from '../bug.ts';
import { buildFix, describeFix } from '../build-fix.ts';
import { confirmingTests, testHypotheses } from './decide.ts';
import { hypothesesFileOf } from './hypotheses-file.ts';
import { describeHypothesis, type Hypothesis } from './hypothesis.ts';
import { investigate } from './investigate.ts';
import { diagnosisView, honourDeletedMarkers } from './markers.ts';
import { applyHypothesesEdits, askToTestCauses, proposeCauses, recordUserAnswer } from './propose.ts';
import {
  caseFileOf,
  DIAGNOSIS_FOLDER,
  type Diagnosis,
  type DiagnosisData,
  newDiagnosisData,
  PHASES,
  type Phase,
} from './state.ts';

const REPORT_FILE = `${DIAGNOSIS_FOLDER}/fix-report.md`;

/** From a symptom to a cause that a test confirms, and on to a reviewed fix. Without a request, it resumes. */
export function runDiagnosis(invocation: Invocation, request?: BugRequest): Promise<number> {
  return runInRepository<DiagnosisData>(invocation, {
    kind: 'diagnose',
    makesCommits: true,
    canUseCheckout: ({ uncommitted }) => !uncommitted,
    view: () => diagnosisView,
    open: async (stored) => openBug('diagnose', request, stored, newDiagnosisData),
    beforeStart(session) {
      storeReferencedFiles(session, request);
      honourDeletedMarkers(session);
    },
    drive: async (run) => advance(await prepareBugRun(run)),
    summarize: (run) => (run.session.data.hypotheses.length > 0 ? renderReport(run) : undefined),
  });
}

async function advance(diagnosis: Diagnosis): Promise<Finish> {
  const { session, data } = diagnosis;
  if (data.phase === 'investigate') await requireNamedTests(diagnosis);
  while (data.phase !== 'complete') {
    const phase: Phase = data.phase;
    session.signal.throwIfAborted();
    session.emit({ type: 'phase_started', phase });
    await { investigate, diagnose, fix }[phase](diagnosis);
    data.phase = PHASES[PHASES.indexOf(phase) + 1] ?? 'complete';
    session.save();
    session.emit({ type: 'phase_finished', phase });
  }
  const message = `Done: the cause is confirmed, fixed and reviewed. The report is in ${session.documents.placeOf(REPORT_FILE)}.`;
  return { state: 'complete', exitCode: EXIT.done, message };
}

/** An exit code cannot tell a confirmed cause from a broken test. */
async function requireNamedTests({ commands }: Diagnosis): Promise<void> {
  const { suite } = await commands.baseline();
  if (suite.length === 0 || suite.some(({ runners }) => runners.length > 0)) return;
  throw new UsageError(
    `\`${commands.description}\` gives no per-test results, so no test could confirm a cause.`,
    'Name the JUnit XML or TAP that it writes with --test-report, or use `angry-ralph fix`, which can do without.',
  );
}

async function diagnose(diagnosis: Diagnosis): Promise<void> {
  const { data } = diagnosis;
  recordUserAnswer(diagnosis);
  applyHypothesesEdits(diagnosis);
  if (data.stage === 'spent') data.stage = data.hypotheses.some(({ verdict }) => !verdict) ? 'test' : 'propose';
  if (data.stage === 'propose') await proposeCauses(diagnosis);
  if (data.stage === 'offer') await askToTestCauses(diagnosis);
  await testHypotheses(diagnosis);
  if (confirmingTests(data.hypotheses).length > 0) return;
  data.stage = 'spent';
  throw new Rejected(
    'No test confirmed a cause, so nothing was changed.',
    `\`angry-ralph resume\` asks the reviewers for other causes, or tests those that you add to ${hypothesesFileOf(diagnosis)}.${await hintAtUncommitted(diagnosis)}`,
  );
}

async function fix(diagnosis: Diagnosis): Promise<void> {
  const { session, data } = diagnosis;
  await buildFix(diagnosis, {
    brief: fillDocument('diagnosis', { ...describeCauses(data.hypotheses), case_file: caseFileOf(diagnosis) }),
    tests: confirmingTests(data.hypotheses),
    reviewLog: logByRound(diagnosis, `${DIAGNOSIS_FOLDER}/reviews`),
  });
  session.writeDocument(REPORT_FILE, renderReport(diagnosis));
}

function describeCauses(hypotheses: readonly Hypothesis[]) {
  const causes = hypotheses.flatMap((hypothesis) => {
    const { notes, verdict } = hypothesis;
    return verdict?.kind === 'confirmed' ? [describeHypothesis(hypothesis), notes, fenced(verdict.message)] : [];
  });
  const others = hypotheses.filter(({ verdict }) => verdict?.kind !== 'confirmed');
  return { causes: causes.filter(Boolean).join('\n\n'), others: bullets(others.map(describeHypothesis)) };
}

function renderReport({ session }: Pick<Diagnosis, 'session'>): string {
  const { record, data } = session;
  return fillDocument('fix-report', {
    ...describeFix({ session }),
    ...describeCauses(data.hypotheses),
    symptom: data.text,
    findings: data.build?.review?.reviewers ? renderFindings(data.build.review.findings) || 'No findings.' : '',
    assumptions: renderDecisions(record.decisions.filter(({ assumed }) => assumed)),
    tier: record.tier ?? '',
  });
}
