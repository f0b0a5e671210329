import { ERROR_PREFIX } from './plan-format.ts';

export interface Contract {
  /** The name of its test, ignoring case and separators. */
  name: string;
  input: string;
  expected: string;
  /** The ids of the requirements that it tests. */
  requirements?: string[];
}

export interface Requirement {
  id: string;
  text: string;
  /** The words of the spec that it comes from. */
  source?: string | null;
}

export interface RequirementIds {
  promised: string[];
  /** The planner's own additions. */
  assumed: string[];
}

export const COMMIT_TYPES = ['feat', 'fix', 'refactor', 'perf', 'docs', 'test', 'build', 'chore'] as const;

export interface Section {
  name: string;
  /** A chore is work in which nothing can fail first: scaffolding, docs, a refactoring. */
  kind: 'feature' | 'chore';
  type?: (typeof COMMIT_TYPES)[number] | null;
  breaking?: boolean | null;
  scope: string;
  /** The planner's estimate, in lines. */
  size?: number | null;
  depends_on: string[];
  files: string[];
  requirements: string[];
  acceptance: string[];
  contracts: Contract[];
}

/** How to run an app. `{port}` stands for its port in both. */
export interface Start {
  command: string;
  url: string;
}

/** With the test files that need it running. */
export interface App extends Start {
  tests: string[];
}

export interface Plan {
  overview: string;
  test_command: string | null;
  setup_command: string | null;
  checks?: string[];
  start?: Start | null;
  requirements: Requirement[];
  sections: Section[];
}

export interface Revision {
  sections: Section[];
  remove: string[];
  requirements: Requirement[];
  overview: string | null;
  test_command: string | null;
  checks?: string[] | null;
  start?: Start | null;
}

/** Starts the text of a requirement that only a person can check. No section has to cover it. */
export const BY_HAND = 'By hand: ';

export function isByHand({ text }: Requirement): boolean {
  return /^(by hand|manual):/i.test(text);
}

/** Starts the text of a requirement that the planner added by itself. No section has to cover it either. */
export const ASSUMED = 'Assumed: ';

export function isAssumed({ text }: Requirement): boolean {
  return /^assumed:/i.test(text);
}

/** Whether the planner marked it as something that the spec does not ask for now. No section has to cover it. */
export function isDeferred({ text }: Requirement): boolean {
  return /^deferred:/i.test(text);
}

/** The ids of the requirements that some section lists. */
export function coveredIds({ sections }: Pick<Plan, 'sections'>): Set<string> {
  return new Set(sections.flatMap(({ requirements }) => requirements));
}

export function withoutMark({ id, text }: Requirement): Requirement {
  return { id, text: text.replace(/^.*?:\s*/, '') };
}

/** Adds the quote from the spec below the text, unless the text already contains it. */
export function describeRequirement({ id, text, source }: Requirement): string {
  return `${id}: ${text}${source && !text.includes(source) ? `\n${source.replace(/^/gm, '> ')}` : ''}`;
}

/** Such as `section-02-parse-input`. */
export function sectionId(number: number, name: string): string {
  return `section-${String(number).padStart(2, '0')}-${name}`;
}

/** The `02` of such an id. */
export function sectionNumber(id: string): string {
  return id.split('-')[1] ?? '';
}

/** Merges the plans of a spec's units. A requirement that several units share is kept once. */
export function joinPlans(parts: readonly Plan[]): Plan {
  const requirements = parts.flatMap((part) => part.requirements);
  const distinct = new Map(requirements.map((requirement) => [`${requirement.id}\0${requirement.text}`, requirement]));
  return {
    overview: joinTexts(parts.map((part) => part.overview)),
    test_command: parts.find((part) => part.test_command?.trim())?.test_command ?? null,
    setup_command: parts.find((part) => part.setup_command?.trim())?.setup_command ?? null,
    checks: [...new Set(parts.flatMap((part) => part.checks ?? []))],
    start: parts.find((part) => part.start)?.start,
    requirements: [...distinct.values()],
    sections: parts.flatMap((part) => part.sections),
  };
}

export function joinTexts(texts: readonly string[]): string {
  return [...new Set(texts.map((text) => text.trim()).filter(Boolean))].join('\n\n');
}

/** Sections and requirements are replaced in place by name, and new ones go last. */
export function revisePlan(plan: Plan, revision: Revision): Plan {
  const upsert = <T>(old: T[], revised: T[], keyOf: (item: T) => string) => [
    ...new Map([...old, ...revised].map((item) => [keyOf(item), item])).values(),
  ];
  const isRemoved = (name: string) =>
    revision.remove.includes(name) && !revision.sections.some((section) => section.name === name);
  const revised = revision.sections.map((section) => keepErrorContracts(plan, section));
  return {
    overview: revision.overview?.trim() || plan.overview,
    test_command: revision.test_command?.trim() || plan.test_command,
    setup_command: plan.setup_command,
    checks: revision.checks ?? plan.checks,
    start: revision.start ?? plan.start,
    requirements: upsert(plan.requirements, revision.requirements, ({ id }) => id),
    sections: upsert(plan.sections, revised, ({ name }) => name).filter(({ name }) => !isRemoved(name)),
  };
}

/** Replaces a section with its parts. They inherit its dependencies, and its dependents depend on all of them. */
export function splitSection(plan: Plan, name: string, offered: readonly Section[]): Plan {
  const parts = offered.filter(
    (part) => part.name === name || !plan.sections.some((other) => other.name === part.name),
  );
  if (parts.length < 2) return plan;
  const names = parts.map((part) => part.name);
  const sections = plan.sections.flatMap((section) => {
    if (section.name !== name)
      return { ...section, depends_on: section.depends_on.flatMap((other) => (other === name ? names : other)) };
    return parts.map((part) => ({ ...part, depends_on: [...new Set([...section.depends_on, ...part.depends_on])] }));
  });
  return { ...plan, sections };
}

/** A model that repeats a failure may write `Error: `. That is the same contract, and must not have its test rewritten. */
function keepErrorContracts(plan: Plan, section: Section): Section {
  const before = plan.sections.find(({ name }) => name === section.name)?.contracts ?? [];
  const contracts = section.contracts.map((contract) => {
    const expected = contract.expected.replace(/^error: */i, ERROR_PREFIX);
    const isRepeated = before.some((old) => old.name === contract.name && old.expected === expected);
    return isRepeated ? { ...contract, expected } : contract;
  });
  return { ...section, contracts };
}
