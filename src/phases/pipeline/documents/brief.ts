import { describeSection, diffTexts } from '../../../plan/difference.ts';
import { describeRequirement, isAssumed, type Plan, type Section } from '../../../plan/plan.ts';
import { renderContracts } from '../../../plan/render.ts';
import { type Finding, openFindings, renderFindings } from '../../../reviewers/findings.ts';
import { renderDecisions } from '../../../state/decisions.ts';
import { bullets, fenced, fillDocument } from '../../../system/markdown.ts';
import { listed, oneLine } from '../../../system/text.ts';
import { type PlannedRun, planOf, type SectionState } from '../state.ts';

/** What every section shares. */
export function renderContext(source: PlannedRun): string {
  const { record, data } = source.session;
  return fillDocument('context', {
    spec_file: data.specFile,
    overview: planOf(source).overview,
    assumptions: bullets(planOf(source).requirements.filter(isAssumed).map(describeRequirement)),
    decisions: renderDecisions(record.decisions),
  });
}

/** One section and what its dependencies delivered: never the whole plan. */
export function renderBrief(source: PlannedRun, { id, name, isRebuild, builtAs }: SectionState): string {
  const plan = planOf(source);
  const section = plan.sections.find((other) => other.name === name) as Section;
  const requirements = section.requirements.map((wanted) => {
    const requirement = plan.requirements.find(({ id }) => id === wanted);
    return requirement?.text ? describeRequirement(requirement) : wanted;
  });
  const mentions = ({ title, detail }: Finding, other: string) =>
    `${title} ${detail}`.split(/[^a-z0-9-]+/i).some((word) => word === other || word.endsWith(`-${other}`));
  const concernsIt = (finding: Finding) =>
    mentions(finding, name) || !plan.sections.some((other) => mentions(finding, other.name));
  const { findings } = source.session.data.planReview;
  const passedOn = findings.filter(({ status }) => status === 'passed-on');
  return fillDocument('section', {
    id,
    kind: section.kind,
    scope: section.scope,
    requirements: bullets(requirements),
    acceptance: bullets(section.acceptance),
    files: bullets(section.files),
    contracts: renderContracts(section.contracts),
    dependencies: bullets(section.depends_on.map((dependency) => describeDependency(source, dependency))),
    findings: renderFindings([...openFindings(findings), ...passedOn].filter(concernsIt)),
    changes: isRebuild && builtAs ? describeChanges(source.session.attachments.get(builtAs.plan), plan, section) : '',
  });
}

function describeChanges(before: Plan, plan: Plan, section: Section): string {
  const built = before.sections.find(({ name }) => name === section.name);
  return built ? fenced(diffTexts(describeSection(before, built), describeSection(plan, section)), 'diff') : '';
}

function describeDependency(source: PlannedRun, name: string): string {
  const { data, attachments } = source.session;
  const state = data.sections.find((section) => section.name === name);
  const delivery = state?.delivery && attachments.get(state.delivery);
  const scope = planOf(source).sections.find((section) => section.name === name)?.scope ?? '';
  const files = delivery ? `\nFiles: ${listed(delivery.files, 20)}` : '';
  return `${state?.id ?? name}: ${oneLine(delivery?.summary || scope, 800)}${files}`;
}
