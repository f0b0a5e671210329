import { NO_RESULTS_PER_TEST, NO_TESTS_LEFT } from '../../build/commands/messages.ts';
import type { Tier } from '../../state/events.ts';
import type { Ending } from '../../state/session.ts';
import { plural } from '../../system/text.ts';
import { usageCells } from './format.ts';
import type { Figure, Report, Verdict } from './model.ts';
import type { Weight } from './topics.ts';

type Facts = Omit<Report, 'verdict' | 'figures'>;

const ANSWERS: Record<Verdict['answer'], Pick<Verdict, 'tone' | 'headline'>> = {
  yes: { tone: 'good', headline: 'Yes.' },
  'look-first': { tone: 'warn', headline: 'Yes, after a look.' },
  no: { tone: 'bad', headline: 'No.' },
  'not-yet': { tone: 'idle', headline: 'Not yet.' },
  unproven: { tone: 'warn', headline: 'Not proven.' },
  nothing: { tone: 'idle', headline: 'Nothing to merge.' },
};

const REVIEWED_BY: Record<Tier, string> = {
  adversarial: 'by two or more other agents (adversarial)',
  partial: 'by one other agent (partial)',
  'self-reflection': 'only by its own builder, in a fresh context (self-reflection)',
};

/** "Yes" requires a complete run with all its commits on the branch, and nothing left for the user to check. */
export function judgeMerge(
  { run, concerns, commits, sections, warnings }: Facts,
  end: Omit<Ending, 'exitCode'>,
  isUnjudged = false,
): Verdict {
  const say = (answer: Verdict['answer'], reason: string, remedy?: string) => ({
    answer,
    ...ANSWERS[answer],
    reason,
    remedy,
  });
  const tally = (weight: Weight) =>
    new Intl.ListFormat('en-GB').format(
      concerns.flatMap((concern) => (concern.weight === weight ? concern.tally : [])),
    );
  // The lines after the first are a list, which the concerns give in full.
  const ending = end.message.replace(/\n.*/s, '').replace(/:$/, '.');

  if (run.state === 'running') {
    return say('not-yet', `The run is in progress${run.phase ? `, in its ${run.phase.replace('_', ' ')} phase` : ''}.`);
  }
  if (run.state !== 'complete') return say(run.state === 'failed' ? 'no' : 'not-yet', ending, end.remedy);
  if (tally('blocks')) return say('no', `The run is complete, but it has ${tally('blocks')}.`);
  if (isUnjudged)
    return say('unproven', `${ending} A loop's work goes through no gates.`, 'Check it with `angry-ralph gate`.');
  if (commits.length === 0) return say('nothing', `The run made no commits. ${ending}`);
  const hasTests = !warnings.includes(NO_TESTS_LEFT) || sections.some(({ status }) => status === 'done');
  const passed = `The work passed ${hasTests ? 'its tests and ' : ''}the gates${run.tier ? `, and was reviewed ${REVIEWED_BY[run.tier]}` : ''}.`;
  const extras = concerns
    .filter(({ topic }) => ['planned', 'setAside', 'checkout'].includes(topic))
    .map((concern) => concern.tally);
  const also = extras.length > 0 ? ` The report also lists ${extras.join(' and ')}.` : '';
  if (tally('look')) return say('look-first', `${passed} Left for you: ${tally('look')}.${also}`);
  return say('yes', `${passed} Nothing is open or waived.${also}`);
}

export function listFigures(facts: Facts): Figure[] {
  const { sections, requirements, commits, rejections, findings, usage, concerns } = facts;
  const share = <T>(all: T[], label: string, counts: (item: T) => boolean) =>
    all.length > 0 ? [{ value: `${all.filter(counts).length} of ${all.length}`, label }] : [];
  const count = (value: number, one: string, many: string) => ({
    value: String(value),
    label: value === 1 ? one : many,
  });
  const takenOut = sections.filter(({ status }) => status !== 'done').map(({ id }) => id);
  const remaining = commits.filter((commit) => !commit.sections.some((id) => takenOut.includes(id)));
  const tests = new Set(remaining.flatMap((commit) => commit.tests));
  const isByExitCode = concerns.some(({ items }) => items.some(({ text }) => text.includes(NO_RESULTS_PER_TEST)));
  const open = findings.filter(({ standing }) => standing === 'open' || standing === 'blocking');
  const cost = usage.cost_usd === null ? undefined : usageCells(usage).at(-1);
  const gated = [
    ...share(requirements, 'requirements proven', ({ verdict }) => verdict === 'proven'),
    ...share(sections, 'sections landed', ({ status }) => status === 'done'),
    isByExitCode
      ? count(tests.size, 'new test, judged with its suite', 'new tests, judged with their suite')
      : count(tests.size, 'test red, then green', 'tests red, then green'),
    count(rejections.length, 'attempt refused', 'attempts refused'),
  ];
  return [
    ...(sections.length + commits.length + rejections.length > 0 ? gated : []),
    ...(findings.length > 0
      ? [{ value: String(open.length), label: `open, of ${plural(findings.length, 'finding')}` }]
      : []),
    cost
      ? { value: cost, label: `estimated, for ${plural(usage.calls, 'call')}` }
      : count(usage.calls, 'agent call', 'agent calls'),
  ];
}
