import type { RunRecord } from '../../state/record.ts';
import { listed, plural } from '../../system/text.ts';
import { usageCells } from './format.ts';
import type { Figure, Report, Verdict } from './model.ts';

type Facts = Omit<Report, 'verdict' | 'figures'>;

const ANSWERS: Record<Verdict['answer'], Pick<Verdict, 'tone' | 'headline'>> = {
  yes: { tone: 'good', headline: 'Yes.' },
  'look-first': { tone: 'warn', headline: 'Yes, after a look.' },
  no: { tone: 'bad', headline: 'No.' },
  'not-yet': { tone: 'idle', headline: 'Not yet.' },
  nothing: { tone: 'idle', headline: 'Nothing to merge.' },
};

/** "Yes" takes a complete run whose commits are all on the branch, with nothing left that asks for a look. */
export function judgeMerge({ run, concerns, commits }: Facts, end: RunRecord['end']): Verdict {
  const say = (answer: Verdict['answer'], reason: string, remedy?: string) => ({
    answer,
    ...ANSWERS[answer],
    reason,
    remedy,
  });
  const titles = (weight: string) =>
    listed(concerns.filter((concern) => concern.weight === weight).map(({ title }) => title.toLowerCase()));
  // The lines after the first are a list, which the concerns give in full.
  const ending = end?.message.split('\n')[0]?.replace(/:$/, '.');

  if (run.state === 'running') {
    return say('not-yet', `The run is going on${run.phase ? `, in its ${run.phase.replace('_', ' ')} phase` : ''}.`);
  }
  if (!ending) return say('not-yet', 'The run was killed.', 'Go on with `angry-ralph resume`.');
  if (run.state !== 'complete') return say(run.state === 'failed' ? 'no' : 'not-yet', ending, end?.remedy);
  if (titles('blocks')) return say('no', `The run is complete, but see: ${titles('blocks')}.`);
  if (commits.length === 0) return say('nothing', `The run made no commits. ${ending}`);
  if (titles('look')) return say('look-first', `The run is complete. What to look at: ${titles('look')}.`);
  return say('yes', 'Every commit passed the tests, the gates and review. Nothing is open, assumed or waived.');
}

export function listFigures({ sections, requirements, commits, rejections, findings, usage }: Facts): Figure[] {
  const share = <T>(all: T[], label: string, counts: (item: T) => boolean) =>
    all.length > 0 ? [{ value: `${all.filter(counts).length} of ${all.length}`, label }] : [];
  const count = (value: number, one: string, many: string) => ({
    value: String(value),
    label: value === 1 ? one : many,
  });
  const tests = new Set(commits.flatMap((commit) => commit.tests));
  const open = findings.filter(({ standing }) => standing === 'open' || standing === 'blocking');
  const cost = usage.cost_usd === null ? undefined : usageCells(usage).at(-1);
  return [
    ...share(requirements, 'requirements proven', ({ verdict }) => verdict === 'proven'),
    ...share(sections, 'sections landed', ({ status }) => status === 'done'),
    ...(sections.length === 0 ? [count(commits.length, 'commit', 'commits')] : []),
    count(tests.size, 'test seen red, then green', 'tests seen red, then green'),
    count(rejections.length, 'attempt refused', 'attempts refused'),
    { value: String(open.length), label: `open, of ${plural(findings.length, 'finding')}` },
    cost
      ? { value: cost, label: `estimated, for ${plural(usage.calls, 'call')}` }
      : count(usage.calls, 'agent call', 'agent calls'),
  ];
}
