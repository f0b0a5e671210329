import { drawGraph } from '../../../plan/graph.ts';
import type { Section } from '../../../plan/plan.ts';
import { callCountOf } from '../../../plan/schedule.ts';
import { panelFor, type ReviewStep } from '../../../reviewers/panel.ts';
import { bullets, fenced, fillDocument } from '../../../system/markdown.ts';
import { listed, oneLine, plural } from '../../../system/text.ts';
import { isOneReviewEnough } from '../final-review.ts';
import { isPast, type Pipeline, planOf } from '../state.ts';
import { summaryLists } from './summary.ts';

type Source = Pick<Pipeline, 'session' | 'team' | 'settings'>;

/** The summary of `architect`: what would be built, in which order, and the minimum number of calls. */
export function renderDryRun(source: Source): string {
  const { data } = source.session;
  const { sections } = planOf(source);
  const stateOf = (name: string) => data.sections.find((section) => section.name === name);
  const describe = ({ name, kind, contracts, requirements, scope }: Section) => {
    const { id, status, isRebuild } = stateOf(name) ?? {};
    const facts = [
      kind === 'chore' ? kind : plural(contracts.length, 'contract'),
      listed(requirements),
      status === 'done' ? 'landed' : isRebuild && 'to be built again',
    ];
    return `${id} (${facts.filter(Boolean).join('; ')})\n${oneLine(scope, 110)}`;
  };
  const toBuild = sections.filter(({ name }) => stateOf(name)?.status !== 'done');
  return fillDocument('dry-run', {
    ...summaryLists(source),
    planned: plural(sections.length, 'section'),
    sections: bullets(sections.map(describe)),
    graph: fenced(drawGraph(sections)),
    calls: describeMinimumCalls(source, toBuild),
  });
}

function describeMinimumCalls(source: Source, toBuild: readonly Section[]): string {
  const {
    session: { data },
    team,
  } = source;
  const panel = (step: ReviewStep) => panelFor(team, step).length;
  const planReview = !isPast(data, 'review') || data.amendment ? panel('review-plan') : 0;
  const building = toBuild.reduce((sum, section) => sum + callCountOf(section) - 1 + panel('review-section'), 0);
  const needsFinal = toBuild.length > 0 ? !isOneReviewEnough(source) : !data.final.reviewedTree;
  const finalReview = needsFinal ? panel('review-final') : 0;
  const examine = data.examination || !source.settings.scenarios ? 0 : 1;
  return (
    `At least ${plural(planReview + examine + building + finalReview, 'more call')}: ${planReview} to review the plan, ${examine} to write scenarios, ` +
    `${building} to build and review ${plural(toBuild.length, 'section')}, and ${finalReview} for the final review.`
  );
}
