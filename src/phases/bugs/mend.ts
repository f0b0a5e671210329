import { describeFinding } from '../../gates/finding.ts';
import { testLabel } from '../../gates/results/test-names.ts';
import { newReview } from '../../reviewers/loop.ts';
import type { TestFile } from '../../reviewers/trial.ts';
import { describeUsage } from '../../state/usage.ts';
import { Rejected } from '../../system/errors.ts';
import { bullets, type TemplateValues } from '../../system/markdown.ts';
import { formatDuration } from '../../system/text.ts';
import { buildAndReview, type CycleReview, grantMore } from '../cycle/approve.ts';
import { catchUp } from '../cycle/catch-up.ts';
import { Blocked, type Cycle, doneWithoutCall, GaveUp, type Job, newCycle } from '../cycle/cycle.ts';
import { driveCycle, waitForPerson } from '../cycle/drive.ts';
import { withFiles } from '../cycle/kept-probes.ts';
import { landCycle } from '../cycle/land.ts';
import { outcomeOf, renderOutcomes } from '../cycle/outcome.ts';
import { fixBody, fixSubject } from '../cycle/subject.ts';
import { type BugRun, renderBugContext } from './bug.ts';

interface Treatment {
  brief: string;
  /** Tests that are known to fail already. They face the red gates in place of a `red` call. */
  tests?: readonly TestFile[];
  review?: Omit<CycleReview, 'state'>;
}

/** One bug through the red-green cycle, and the review loop where asked, to one commit. */
export async function mendBug(run: BugRun, treatment: Treatment): Promise<void> {
  const { session, workspace, settings, bench, data } = run;
  if (data.landed) return;
  await workspace.refresh();
  const isNew = !data.cycle;
  data.cycle ??= newCycle('feature', workspace);
  const cycle: Cycle = { run, bench, job: jobFor(run, treatment), state: data.cycle };
  const caughtUp = await catchUp(cycle);
  if (isNew || caughtUp === 'restarted') await begin(run, cycle, treatment);
  else if (data.isExhausted) grantMore(cycle.state, data.review);
  data.isExhausted = false;
  session.save();

  const subject = fixSubject(settings, data.text);
  const commit = typeof caughtUp === 'object' ? caughtUp.commit : await buildAndLand(run, cycle, treatment, subject);
  data.landed = { commit, subject };
  session.save();
}

/** As values for `templates/fix-report.md`. */
export function describeFix({ session }: Pick<BugRun, 'session'>): TemplateValues {
  const { data, record, activeMs } = session;
  const cycle = data.landed && data.cycle;
  const outcomes = renderOutcomes(cycle ? [{ label: 'fix', outcome: outcomeOf(cycle) }] : []);
  return {
    ...outcomes,
    outcome: data.landed ? `${data.landed.commit.slice(0, 7)} ${data.landed.subject}` : 'Nothing was changed',
    summary: cycle?.summary,
    tests: bullets(cycle?.red.map(testLabel) ?? []),
    probes: bullets(cycle?.probes.flatMap(({ tests }) => tests.map(testLabel)) ?? []),
    doubts: data.review ? '' : bullets(cycle?.accepted?.doubts.map(describeFinding) ?? []),
    departures: data.review ? outcomes.departures : '',
    time: formatDuration(activeMs),
    usage: describeUsage(record.usage),
  };
}

function jobFor(run: BugRun, { brief }: Treatment): Job {
  return {
    label: 'The fix',
    kind: 'feature',
    context: () => renderBugContext(run),
    brief,
    spec: () => run.data.text,
    contracts: [],
    files: [],
    commitBody: fixBody(run.data.text),
    prompts: { red: 'fix-red', green: 'fix-green' },
  };
}

async function begin({ workspace, data }: BugRun, { state }: Cycle, { tests, review }: Treatment): Promise<void> {
  data.review = review && newReview(data.review?.round);
  if (!tests) return;
  state.tree = await withFiles(workspace, state.base, tests);
  state.pending = doneWithoutCall('Added the tests that confirmed the cause.');
}

async function buildAndLand({ data }: BugRun, cycle: Cycle, { review }: Treatment, subject: string): Promise<string> {
  try {
    if (!data.review?.panel) await driveCycle(cycle);
    requireProof(cycle);
    if (review && data.review) await buildAndReview(cycle, { ...review, state: data.review });
    requireProof(cycle);
    const commit = await landCycle(cycle, subject, data.review);
    if (commit) return commit;
    throw new Rejected(
      'The fix changes nothing at HEAD, so nothing was committed.',
      'If the bug is still there, report it again with --fresh.',
    );
  } catch (error) {
    if (error instanceof Blocked) throw waitForPerson(cycle, error);
    if (!(error instanceof GaveUp)) throw error;
    data.isExhausted = true;
    throw new Rejected(
      `Nothing was committed. ${error.message}`,
      'Run `angry-ralph resume` for more tries, perhaps with another --builder, or describe the bug more closely.',
    );
  }
}

/** After a dispute the red step may leave no failing test. A section can live with that, and a fix cannot. */
function requireProof({ state: { red, disputes, shelved } }: Cycle): void {
  const ruling = disputes.findLast(({ upheld }) => upheld);
  if (!ruling || red.length > 0 || shelved) return;
  throw new Rejected(
    `No test shows a bug, so nothing was committed. ${ruling.judge} found "${ruling.test}" wrong: ${ruling.reason}`,
    'If there is a bug, say what should happen instead, and run the command again.',
  );
}
