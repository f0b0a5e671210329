import { type FoundRun, listArchivedRuns, listRuns } from '../../state/runs.ts';
import { sumUsage } from '../../state/usage.ts';
import { Git } from '../../system/git/git.ts';
import type { Location } from '../../system/git/locate.ts';
import { maskData } from '../../system/secrets.ts';
import { plural, printable } from '../../system/text.ts';
import { createMaskAt } from '../../workspace/local-secrets.ts';
import { collectConcerns } from './concerns.ts';
import { readCommits, readUnmerged } from './history.ts';
import type { Commit, Concern, Item, Report } from './model.ts';
import { readReport } from './read.ts';
import { joinTimelines } from './timeline.ts';
import type { Topic } from './topics.ts';
import { judgeMerge, listFigures } from './verdict.ts';

/** Limits the runs reported when there is no default branch to compare with. */
const MAX_RUNS_WITHOUT_BASE = 20;
/** Topics that no longer apply once their run is archived. */
const OF_LIVE_RUNS: Topic[] = ['questions', 'stopped', 'edited'];

interface Part {
  found: FoundRun;
  report: Report;
}

/** One report for everything that merging the run's branch would bring in, including commits that no run made. */
export async function readBranchReport(location: Location, found: FoundRun, { atHead = false } = {}): Promise<Report> {
  const own = await readReport(location, found, atHead ? { branch: null } : {});
  const { branch } = own.run;
  if (!location.gitDir || !found.record.branch || !branch || found.record.kind === 'review') return own;

  const git = new Git(location.root);
  const ref = `refs/heads/${branch}`;
  const unmerged = await readUnmerged(git, ref);
  const mine = own.commits.filter(({ origin }) => origin !== 'other');
  const hasBase = unmerged && mine.every(({ commit }) => unmerged.some((other) => other.commit === commit));
  const known = [...listRuns(location), ...listArchivedRuns(location)];
  const runsOf = (commits: Pick<Commit, 'runs'>[]) =>
    [...new Set(commits.flatMap(({ runs }) => runs))].flatMap(
      (id) => known.find(({ record }) => record.id === id) ?? [],
    );
  // If the run's own commits are already merged, the report starts from them.
  const readWithoutBase = async () => (unmerged ? own.commits : readCommits(git, [ref], { stats: false }));
  const candidates = hasBase ? unmerged : await readWithoutBase();
  const runs = runsOf(candidates).slice(hasBase ? 0 : -MAX_RUNS_WITHOUT_BASE);
  const parts: Part[] = [];
  for (const run of runs) {
    const report = run.record.id === found.record.id ? own : await readReport(location, run, { branch: ref });
    parts.push({ found: run, report });
  }
  if (parts.length === 0) return own;

  const mask = await createMaskAt(location);
  const commits = hasBase ? maskData(unmerged, (text) => printable(mask(text))) : parts[0]?.report.commits;
  return join(parts, { found, report: own }, commits ?? []);
}

function join(withCommits: Part[], current: Part, onBranch: Commit[]): Report {
  const isCurrent = ({ found }: Part) => found.record.id === current.found.record.id;
  const parts = withCommits.some(isCurrent) ? withCommits : [...withCommits, current];
  const reports = parts.map(({ report }) => report);
  const judged = reports.flatMap(({ commits }) => commits.filter(({ origin }) => origin !== 'other'));
  const commits = onBranch.map((commit) => judged.find((other) => other.commit === commit.commit) ?? commit);
  const isUnfinished = ({ found }: Part) => found.state !== 'complete' && !found.isArchived;
  const lead = parts.find((part) => isUnfinished(part) && part.found.record.kind === 'pipeline') ?? current;
  const pipelines = reports.filter(({ run }) => run.kind === 'pipeline');
  const changes = withCommits.map(({ report }) => report);

  const facts = {
    ...(pipelines.at(-1) ?? current.report),
    ...describeChanges(pipelines.length > 0 ? pipelines : changes),
    run: {
      ...lead.report.run,
      startedAt: reports.map(({ run }) => run.startedAt).sort()[0] ?? lead.report.run.startedAt,
      activeMs: reports.reduce((sum, { run }) => sum + run.activeMs, 0),
    },
    timeline: joinTimelines(reports.map(({ timeline }) => timeline)),
    commits,
    concerns: joinConcerns(parts, commits),
    sections: reports.flatMap(({ sections }) => sections),
    requirements: reports.flatMap(({ requirements }) => requirements),
    findings: reports.flatMap(({ findings }) => findings),
    rejections: reports.flatMap(({ rejections }) => rejections),
    warnings: [...new Set(reports.flatMap(({ warnings }) => warnings))],
    usage: sumUsage(reports.map(({ usage }) => usage)),
  };
  // A small change that failed has left nothing on the branch, and is only a concern.
  const hasLeftNothing = lead.found.state === 'failed' && lead.found.record.kind !== 'pipeline';
  if (isUnfinished(lead) && !hasLeftNothing)
    return { ...facts, verdict: lead.report.verdict, figures: listFigures(facts) };
  // The verdict may claim only the weakest review that any of the commits had.
  const tiers = withCommits.map(({ report }) => report.run.tier);
  const tier =
    ([null, 'self-reflection', 'partial', 'adversarial'] as const).find((one) => tiers.includes(one)) ?? null;
  const verdict = judgeMerge({ ...facts, run: { ...facts.run, state: 'complete', tier } }, { message: '' });
  return { ...facts, verdict, figures: listFigures(facts) };
}

function describeChanges(changes: Report[]): Pick<Report, 'title' | 'overview'> {
  const [first, ...others] = changes;
  const more = others.length > 0 ? ` (and ${plural(others.length, 'more change')})` : '';
  return { title: `${first?.title}${more}`, overview: changes.map(({ overview }) => overview).join('\n\n') };
}

function joinConcerns(parts: Part[], commits: Commit[]): Concern[] {
  const isAlone = parts.length === 1;
  const ofRuns = (topic: Topic) =>
    parts.flatMap(({ found, report }) => {
      if (found.isArchived && OF_LIVE_RUNS.includes(topic)) return [];
      return report.concerns.find((concern) => concern.topic === topic)?.items ?? [];
    });
  const runItem = ({ report: { run, title } }: Part): Item => ({ where: run.id, text: `${title} (${run.state})` });
  const own: Partial<Record<Topic, Item[]>> = {
    foreign: commits.filter(({ origin }) => origin === 'other').map(unjudgedItem),
    unfinished: parts.filter(({ found }) => found.state !== 'complete' && !isAlone).map(runItem),
    runs: isAlone ? [] : parts.map(runItem),
  };
  return collectConcerns((topic) => {
    const items = own[topic] ?? ofRuns(topic);
    return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
  });
}

function unjudgedItem({ commit, subject, runs }: Commit): Item {
  const detail = 'It names a run that has no record here. `angry-ralph verify` replays its evidence.';
  return { where: commit.slice(0, 7), text: subject, detail: runs.length > 0 ? detail : undefined };
}
