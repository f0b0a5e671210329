import { createTwoFilesPatch } from 'diff';
import { hashOf } from '../system/hash.ts';
import { bullets } from '../system/markdown.ts';
import { type Contract, describeRequirement, type Plan, type Section } from './plan.ts';
import { renderSection } from './render.ts';

const MAX_EDITS = 2000;

interface PlanDifference {
  added: string[];
  changed: string[];
  removed: string[];
}

/** Renders a section's own input: its entry in the plan, and the texts of its requirements. */
export function describeSection(plan: Plan, section: Section): string {
  const requirements = plan.requirements.filter(({ id }) => section.requirements.includes(id));
  return `${renderSection(section, 'N')}\n${bullets(requirements.map(describeRequirement).sort())}\n`;
}

/** Leaves out the size and the commit's labels, since changing those is no reason to build a section again. */
export function fingerprintOf(plan: Plan, { size, type, breaking, ...section }: Section): string {
  const textOf = (wanted: string) => {
    const { text, source } = plan.requirements.find(({ id }) => id === wanted) ?? {};
    return source ? [text, source] : text;
  };
  const facts = JSON.stringify([section, section.requirements.map(textOf)]);
  return hashOf(facts, 12);
}

/** By section name. */
export function comparePlans(before: Plan, after: Plan): PlanDifference {
  const fingerprints = (plan: Plan) =>
    new Map(plan.sections.map((section) => [section.name, fingerprintOf(plan, section)]));
  const old = fingerprints(before);
  const now = fingerprints(after);
  return {
    added: [...now.keys()].filter((name) => !old.has(name)),
    changed: [...now.keys()].filter((name) => old.has(name) && old.get(name) !== now.get(name)),
    removed: [...old.keys()].filter((name) => !now.has(name)),
  };
}

/** Returns the names of the existing contracts whose input or expected result has changed. */
export function changedContracts(before: readonly Contract[], after: readonly Contract[]): string[] {
  const differs = ({ name, input, expected }: Contract) =>
    before.some((old) => old.name === name && (old.input !== input || old.expected !== expected));
  return after.filter(differs).map(({ name }) => name);
}

/** A unified diff. Empty for equal texts. */
export function diffTexts(before: string, after: string): string {
  if (before === after) return '';
  const patch = createTwoFilesPatch('before', 'after', before, after, '', '', { maxEditLength: MAX_EDITS });
  return patch?.slice(patch.indexOf('@@')) ?? 'So much has changed that it has to be read anew.';
}
