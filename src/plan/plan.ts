import { ERROR_PREFIX } from './plan-format.ts';

export interface Contract {
  /** Its test's name, give or take case and separators. */
  name: string;
  input: string;
  expected: string;
}

export interface Requirement {
  id: string;
  text: string;
}

export interface Section {
  name: string;
  /** A chore is work in which nothing can fail first: scaffolding, docs, a refactoring. */
  kind: 'feature' | 'chore';
  scope: string;
  depends_on: string[];
  files: string[];
  requirements: string[];
  acceptance: string[];
  contracts: Contract[];
}

export interface Plan {
  overview: string;
  test_command: string | null;
  setup_command: string | null;
  requirements: Requirement[];
  sections: Section[];
}

export interface Revision {
  sections: Section[];
  remove: string[];
  requirements: Requirement[];
  overview: string | null;
  test_command: string | null;
}

/** Starts the text of a requirement that only a person can check. No section has to cover it. */
export const BY_HAND = 'By hand: ';

export function isByHand({ text }: Requirement): boolean {
  return /^(by hand|manual):/i.test(text);
}

/** What is left for a person, without the words that mark it. */
export function checksByHand({ requirements }: Plan): Requirement[] {
  return requirements.filter(isByHand).map(({ id, text }) => ({ id, text: text.replace(/^.*?:\s*/, '') }));
}

/** Such as `section-02-parse-input`. */
export function sectionId(number: number, name: string): string {
  return `section-${String(number).padStart(2, '0')}-${name}`;
}

/** The `02` of such an id. */
export function sectionNumber(id: string): string {
  return id.split('-')[1] ?? '';
}

/** The units' plans as one. A later unit may repeat a requirement that it shares. */
export function joinPlans(parts: readonly Plan[]): Plan {
  const requirements = parts.flatMap((part) => part.requirements);
  const distinct = new Map(requirements.map((requirement) => [`${requirement.id}\0${requirement.text}`, requirement]));
  return {
    overview: joinTexts(parts.map((part) => part.overview)),
    test_command: parts.find((part) => part.test_command?.trim())?.test_command ?? null,
    setup_command: parts.find((part) => part.setup_command?.trim())?.setup_command ?? null,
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
    requirements: upsert(plan.requirements, revision.requirements, ({ id }) => id),
    sections: upsert(plan.sections, revised, ({ name }) => name).filter(({ name }) => !isRemoved(name)),
  };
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
