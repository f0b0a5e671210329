import { oneLine } from '../system/text.ts';
import { findCycle } from './graph.ts';
import { isAssumed, isByHand, isDeferred, type Plan, type Requirement, type Section } from './plan.ts';

const MAX_SECTIONS = 500;
const MAX_NAME_LENGTH = 60;
const KEBAB_CASE = /^[a-z0-9]+(-[a-z0-9]+)*$/;

/** Every reason why the plan cannot be built, each as a sentence that says what to change. */
export function checkPlan(plan: Plan): string[] {
  return [...checkStructure(plan), ...checkCoverage(plan.requirements, plan.sections)];
}

export function checkStructure({ sections, requirements, start }: Plan): string[] {
  if (sections.length === 0) return ['The plan has no sections. Give it at least one.'];
  if (sections.length > MAX_SECTIONS) {
    return [
      `The plan has ${sections.length} sections, and the limit is ${MAX_SECTIONS}. Merge some, or split the spec.`,
    ];
  }
  const names = sections.map(({ name }) => name);
  const cycle = findCycle(sections);
  return [
    ...duplicates(names).map((name) => `Duplicate section name ${quoted(name)}. Give each section its own.`),
    ...duplicates(requirements.map(({ id }) => id)).map(
      (id) => `Duplicate requirement id ${quoted(id)}. Give each its own.`,
    ),
    ...sections.flatMap((section) => checkSection(section, names)),
    ...(start?.url && !isLocalUrl(start.url)
      ? [`The url ${quoted(start.url)} of start is not on this machine. Give one such as http://localhost:{port}/.`]
      : []),
    ...(cycle ? [`The dependencies form a cycle: ${cycle.join(' -> ')}. Break it.`] : []),
  ];
}

export function checkCoverage(requirements: readonly Requirement[], sections: readonly Section[]): string[] {
  const covered = new Set(sections.flatMap((section) => section.requirements));
  return requirements
    .filter((one) => !covered.has(one.id) && !isByHand(one) && !isAssumed(one) && !isDeferred(one))
    .map(
      ({ id, text }) =>
        `No section covers requirement ${quoted(id)} (${oneLine(text, 80)}). List it in the section that delivers it.`,
    );
}

/** We request this URL from outside the sandbox, so it must not lead to another machine. */
export function isLocalUrl(url: string): boolean {
  return /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:(\d+|\{port\}))?([/?#]|$)/.test(url);
}

function checkSection({ name, kind, depends_on, files, contracts }: Section, names: readonly string[]): string[] {
  const problems: string[] = [];
  const section = `Section ${quoted(name)}`;
  if (!KEBAB_CASE.test(name) || name.length > MAX_NAME_LENGTH) {
    problems.push(
      `${section} has an unsafe name. Use kebab-case, such as parse-input, of at most ${MAX_NAME_LENGTH} characters.`,
    );
  }
  for (const unknown of depends_on.filter((other) => !names.includes(other))) {
    problems.push(`${section} has the unknown dependency ${quoted(unknown)}. Name a section of the plan.`);
  }
  for (const outside of files.filter((path) => /^[/~]|(^|\/)(\.\.|\.git)(\/|$)/.test(path))) {
    problems.push(
      `${section} names ${quoted(outside)}, which is outside the project's files. Use paths from the repository's root.`,
    );
  }
  if (kind === 'feature' && contracts.length === 0) {
    problems.push(
      `${section} is a feature with no contracts. Add some, or make it a chore if nothing in it can fail first.`,
    );
  }
  if (contracts.some((contract) => !/[\p{L}\p{N}]/u.test(contract.name))) {
    problems.push(`${section} has a contract without a name. Name it as its test will be named.`);
  }
  for (const twice of duplicates(contracts.map((contract) => contract.name))) {
    problems.push(`${section} has a duplicate contract ${quoted(twice)}. Give each its own name.`);
  }
  return problems;
}

function duplicates(values: readonly string[]): string[] {
  const seen = new Set<string>();
  const repeated = new Set<string>();
  for (const value of values) {
    if (seen.has(value)) repeated.add(value);
    seen.add(value);
  }
  return [...repeated];
}

function quoted(text: string): string {
  return `"${oneLine(text, 100)}"`;
}
