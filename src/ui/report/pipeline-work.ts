import { testLabel } from '../../gates/results/test-names.ts';
import { listAmendments, NO_EFFECT } from '../../phases/pipeline/amend/amendment.ts';
import { listUnseenEdits } from '../../phases/pipeline/amend/unseen-edits.ts';
import { describeStartByHand, listScenarios, pageOf } from '../../phases/pipeline/documents/product.ts';
import { listFindings, listOutcomes, listPlanGaps } from '../../phases/pipeline/documents/summary.ts';
import type { Delivery, PipelineData, SectionState } from '../../phases/pipeline/state.ts';
import { wasPlanReviewSkipped } from '../../phases/pipeline/state.ts';
import { type Contract, isAssumed, isByHand, type Requirement, type Section } from '../../plan/plan.ts';
import type { TriedScenario } from '../../reviewers/scenarios.ts';
import type { Attachments } from '../../state/attachments.ts';
import { listed } from '../../system/text.ts';
import { reportFinding } from './findings.ts';
import type { ContractReport, Item, RequirementReport, SectionReport, Work } from './model.ts';

export function pipelineWork(root: string, data: PipelineData, attachments: Attachments, isRunning: boolean): Work {
  const stored = { session: { data, attachments } };
  const plan = data.plan && attachments.get(data.plan);
  const planned = new Map(plan ? plan.sections.map((section) => [section.name, section]) : []);
  const ids = new Map(data.sections.map(({ name, id }) => [name, id]));
  const sections = data.sections.map((state) => {
    const section = reportSection(state, planned.get(state.name), state.delivery && attachments.get(state.delivery));
    const dependsOn = planned.get(state.name)?.depends_on.flatMap((name) => ids.get(name) ?? []) ?? [];
    return { ...section, dependsOn, status: state.status === 'running' && !isRunning ? 'pending' : state.status };
  });
  const { byHand, assumed, untraced, deferred, exempt, leftovers } = listPlanGaps(stored);
  const isForTests = (requirement: Requirement) =>
    !isByHand(requirement) && !isAssumed(requirement) && !deferred.some(({ id }) => id === requirement.id);
  const requirements = (plan ? plan.requirements.filter(isForTests) : []).map((requirement) =>
    reportRequirement(requirement, [...planned.values()], sections, listScenarios(stored)),
  );
  const page = pageOf(stored);
  const spec = data.spec ? attachments.get(data.spec) : '';
  const item = ({ id, text }: Requirement) => ({ where: id, text });
  const amendments = listAmendments(stored).map((text) => ({ text }));
  return {
    title: /^# +(.+)/.exec(spec.trimStart())?.[1]?.trim() ?? data.specFile,
    overview: data.interview.summary,
    branch: data.branch,
    sections,
    requirements,
    findings: listFindings(stored).flatMap(({ where, findings }) =>
      findings.map((finding) => reportFinding(where, finding)),
    ),
    app: data.app && { command: describeStartByHand(data.app.start), screenshots: page?.screenshots ?? [] },
    outcomes: listOutcomes(stored),
    commits: data.commits,
    concerns: {
      edited: isRunning ? [] : listUnseenEdits(root, stored).map(editItem),
      forAPerson: [...byHand.map(item), ...untested(requirements)],
      planned: assumed.map(item),
      untraced: untraced.map(item),
      deferred: deferred.map(item),
      exempt: exempt.map(item),
      leftovers: leftovers.map(({ id }) => ({ where: id, text: 'Its code and tests are still in place.' })),
      console: page?.errors.map((text) => ({ text })),
      gaps: skippedReview(data),
      // Only a model has said that these changes need no work; no test has checked it.
      unbuilt: amendments.filter(({ text }) => text.endsWith(NO_EFFECT)),
      amendments: amendments.filter(({ text }) => !text.endsWith(NO_EFFECT)),
    },
  };
}

function reportSection(
  { id, name, status, commit, reason }: SectionState,
  planned?: Section,
  delivery?: Delivery | '',
) {
  const landed = status === 'done' && delivery ? delivery : undefined;
  const { kind = 'chore', scope = '', files = [], acceptance = [], contracts = [] } = planned ?? {};
  return {
    id,
    name,
    commit,
    reason,
    kind,
    scope,
    acceptance,
    summary: landed?.summary ?? '',
    files: landed?.files ?? files,
    contracts: contracts.map((contract) => reportContract(contract, status === 'done', landed)),
  };
}

function reportContract(
  { requirements, ...contract }: Contract,
  isBuilt: boolean,
  delivery?: Delivery,
): ContractReport {
  const proof = delivery?.proofs.find((candidate) => candidate.contract === contract.name);
  if (!proof) return { ...contract, test: null, evidence: isBuilt ? 'no test seen' : 'not built' };
  return { ...contract, test: testLabel(proof.test), evidence: proof.guard ? 'held already' : 'red, then green' };
}

/** If none of a section's contracts names a requirement, each counts for all of the section's requirements. */
function reportRequirement(
  { id, text }: Requirement,
  planned: Section[],
  sections: SectionReport[],
  scenarios: TriedScenario[],
): RequirementReport {
  const builders = sections.filter(({ name }) =>
    planned.some((one) => one.name === name && one.requirements.includes(id)),
  );
  const own = planned.flatMap(({ name, requirements, contracts }) => {
    const areTied = contracts.some((contract) => contract.requirements);
    const named = contracts.filter((contract) => (areTied ? contract.requirements : requirements)?.includes(id));
    const reported = sections.find((section) => section.name === name)?.contracts ?? [];
    return reported.filter((contract) => named.some((one) => one.name === contract.name));
  });
  const unseen = scenarios.flatMap((scenario) => reportScenario(scenario, id));
  const tests = [...own.filter(({ test }) => test), ...unseen];
  const landed = builders.filter(({ status }) => status === 'done');
  const report = (verdict: RequirementReport['verdict']) => ({
    id,
    text,
    sections: builders.map((section) => section.id),
    tests,
    verdict,
  });
  if (landed.length === 0) return report('not built');
  if (landed.length < builders.length) return report('partly built');
  return report(tests.length > 0 && own.every(({ test }) => test) ? 'proven' : 'built, untested');
}

/** A file names its requirements as a whole, so where it has several, no single test can be credited to one. */
function reportScenario({ path, requirements, tests, cases = tests }: TriedScenario, id: string): ContractReport[] {
  if (!requirements.includes(id) || cases.length === 0) return [];
  const entry = (name: string, test: string) => ({
    name,
    input: '',
    expected: '',
    test,
    evidence: 'scenario' as const,
  });
  const others = requirements.filter((other) => other !== id);
  if (others.length === 0) return cases.map((test) => entry(test.name, testLabel(test)));
  const shared = entry(`${path}, shared with ${listed(others)}`, cases.map(({ name }) => name).join('; '));
  return [{ ...shared, count: cases.length }];
}

function editItem(name: string): Item {
  return {
    text: `${name} has changed, and this report is about the earlier text.`,
    detail: '`angry-ralph resume` plans and builds the difference.',
  };
}

function untested(requirements: readonly RequirementReport[]): Item[] {
  return requirements
    .filter(({ verdict }) => verdict === 'built, untested')
    .map(({ id, text }) => ({ where: id, text, detail: 'It is built, and no test proves all of it.' }));
}

function skippedReview(data: PipelineData): Item[] {
  return wasPlanReviewSkipped(data) ? [{ text: 'The plan was built without its review.' }] : [];
}
