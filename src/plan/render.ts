import { stringify } from 'yaml';
import { fenced, fillDocument } from '../system/markdown.ts';
import { readBlocks } from './outline.ts';
import type { Contract, Plan, Section } from './plan.ts';
import { ERROR_PREFIX, isPartTitle, isSubpartTitle, VERBATIM } from './plan-format.ts';

/** Renders the plan as people read and edit it. `parsePlan` returns the same plan from the result. */
export function renderPlan(plan: Plan): string {
  const requirements = plan.requirements.map(({ id, text, source }) => [id, source ? { text, source } : text] as const);
  return fillDocument('plan', {
    overview: prose(plan.overview),
    commands: yamlBlock({
      test: plan.test_command ?? '',
      setup: plan.setup_command ?? '',
      checks: unlessEmpty(plan.checks),
      start: plan.start?.command && plan.start.url ? plan.start : undefined,
    }),
    requirements: requirements.length > 0 ? yamlBlock(new Map(requirements)) : '',
    sections: plan.sections.map((section, index) => renderSection(section, index + 1)).join('\n'),
  });
}

export function renderContracts(contracts: readonly Contract[]): string {
  const outcome = (expected: string) =>
    expected.startsWith(ERROR_PREFIX)
      ? { expected_error: expected.slice(ERROR_PREFIX.length) }
      : { expected_output: expected };
  const entries = contracts.map(
    ({ name, input, expected, requirements }) =>
      [name, { input, ...outcome(expected), requirements: unlessEmpty(requirements) }] as const,
  );
  return entries.length > 0 ? yamlBlock(new Map(entries)) : '';
}

export function renderSection(
  { name, scope, contracts, kind, type, breaking, size, depends_on, files, requirements, acceptance }: Section,
  number: number | string,
): string {
  return fillDocument('plan-section', {
    number,
    name,
    scope: prose(scope),
    details: yamlBlock({
      kind,
      type: type ?? undefined,
      breaking: breaking || undefined,
      size: size && size > 0 ? size : undefined,
      depends_on,
      files,
      requirements,
      acceptance,
    }),
    contracts: renderContracts(contracts),
  });
}

function unlessEmpty(list: string[] | undefined): string[] | undefined {
  return list?.length ? list : undefined;
}

function yamlBlock(value: unknown): string {
  // Block scalars lose some leading and trailing white space on the way back; a quoted line never does.
  return fenced(
    stringify(value, { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, aliasDuplicateObjects: false }),
    'yaml',
  );
}

/** Keeps a model's text as it is, but fences it if it would be read back as part of the plan's structure. */
function prose(text: string): string {
  const trimmed = text.replace(/\r\n?/g, '\n').trim();
  const blocks = readBlocks(`${trimmed}\n\n## end`);
  const own = blocks.slice(0, -1);
  const isStructure = own.some(
    ({ heading, code }) =>
      code?.language === VERBATIM ||
      (heading && (isPartTitle(heading.text, heading.depth) || isSubpartTitle(heading.text))),
  );
  const survives =
    blocks.at(-1)?.raw === '## end' &&
    own
      .map(({ raw }) => raw)
      .join('')
      .trim() === trimmed;
  return survives && !isStructure ? trimmed : fenced(trimmed, VERBATIM);
}
