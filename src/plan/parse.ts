import { type Block, findTooDeep, type Part, readBlocks, splitAtHeadings } from './outline.ts';
import { parseChecks, parseKind, parseRequirement, parseSize, parseStart, parseType } from './parse-fields.ts';
import type { Contract, Plan, Section } from './plan.ts';
import { ERROR_PREFIX, isPartTitle, isSubpartTitle, kebabCase, SECTION_TITLE, VERBATIM } from './plan-format.ts';
import { type Field, findField, PlanSyntaxError, readFields } from './yaml-fields.ts';

const DETAIL_KEYS = ['kind', 'type', 'breaking', 'size', 'depends_on', 'files', 'requirements', 'acceptance'];
const CONTRACT_KEYS = /^\s+(input|expected_output|expected_error):|[{,]\s*(expected_output|expected_error):/m;

/** Reads the plan file back, also after a person's edits. Throws a `PlanSyntaxError` that names the line. */
export function parsePlan(markdown: string): Plan {
  const tooDeep = findTooDeep(markdown);
  if (tooDeep) throw new PlanSyntaxError(tooDeep.line, tooDeep.reason);
  const parts = splitAtHeadings(readBlocks(markdown), isPartTitle);
  const blocksOf = (title: string) => parts.find((part) => part.title.toLowerCase() === title)?.blocks;
  const commands = fieldsIn(blocksOf('commands'));
  refuseUnknownKeys(commands, ['test', 'setup', 'checks', 'start']);
  const command = (key: string) => findField(commands, key)?.text() || null;

  // In a plan that we rendered, the text before the first heading is only a note to the reader.
  const introduction = blocksOf('commands') ? [] : parts[0]?.blocks.filter(({ heading }) => heading?.depth !== 1);
  const sections: Section[] = [];
  for (const part of parts.filter(({ title }) => SECTION_TITLE.test(title)))
    sections.push(parseSection(part, sections.at(-1)));
  return {
    overview: proseOf(blocksOf('overview') ?? introduction ?? []),
    test_command: command('test'),
    setup_command: command('setup'),
    ...parseChecks(findField(commands, 'checks')),
    ...parseStart(findField(commands, 'start')),
    requirements: fieldsIn(blocksOf('requirements')).map(parseRequirement),
    sections,
  };
}

/** A section written by hand needs no details: it is a feature if it has contracts, and follows the one before it. */
function parseSection({ title, blocks }: Part, previous: Section | undefined): Section {
  const [introduction, ...subparts] = splitAtHeadings(blocks, isSubpartTitle);
  const blocksOf = (pattern: RegExp) => subparts.find((part) => pattern.test(part.title))?.blocks;
  const detailBlocks = blocksOf(/details/i);
  const looseContracts = detailBlocks ? [] : blocks.filter((block) => isYaml(block) && CONTRACT_KEYS.test(block.raw));
  const contracts = fieldsIn(blocksOf(/contracts/i) ?? looseContracts).map(parseContract);

  const details = fieldsIn(detailBlocks);
  refuseUnknownKeys(details, DETAIL_KEYS);
  const detail = (key: string) => findField(details, key);
  const notes = subparts.flatMap((part) => part.blocks).filter((block) => !isYaml(block));
  return {
    name: kebabCase(SECTION_TITLE.exec(title)?.[1] ?? ''),
    kind: parseKind(detail('kind')) ?? (contracts.length > 0 ? 'feature' : 'chore'),
    scope: proseOf([...(introduction?.blocks ?? []).filter((block) => !looseContracts.includes(block)), ...notes]),
    depends_on: detail('depends_on')?.list() ?? (previous && !detailBlocks ? [previous.name] : []),
    files: detail('files')?.list() ?? [],
    requirements: detail('requirements')?.list() ?? [],
    acceptance: detail('acceptance')?.list() ?? [],
    contracts,
    ...parseSize(detail('size')),
    ...parseType(detail('type')),
    ...(/^(true|yes)$/i.test(detail('breaking')?.text() ?? '') && { breaking: true }),
  };
}

function parseContract(field: Field): Contract {
  const parts = field.fields();
  const textOf = (key: string) => findField(parts, key)?.text();
  const error = textOf('expected_error');
  const expected =
    textOf('expected_output') ?? textOf('expected') ?? (error === undefined ? undefined : ERROR_PREFIX + error);
  if (expected === undefined) {
    throw new PlanSyntaxError(field.line, `the contract "${field.key}" needs expected_output or expected_error`);
  }
  const requirements = findField(parts, 'requirements')?.list() ?? [];
  return { name: field.key, input: textOf('input') ?? '', expected, ...(requirements.length > 0 && { requirements }) };
}

function refuseUnknownKeys(fields: readonly Field[], known: readonly string[]): void {
  const unknown = fields.find(({ key }) => !known.includes(key));
  if (unknown) throw new PlanSyntaxError(unknown.line, `"${unknown.key}" is not one of ${known.join(', ')}`);
}

function fieldsIn(blocks: readonly Block[] = []): Field[] {
  return blocks.filter(isYaml).flatMap(({ code, line }) => readFields(code?.text ?? '', line));
}

function isYaml({ code }: Block): boolean {
  return code !== undefined && /^(ya?ml)?$/i.test(code.language);
}

function proseOf(blocks: readonly Block[]): string {
  return blocks
    .map(({ raw, code }) => (code?.language === VERBATIM ? `${code.text}\n` : raw))
    .join('')
    .trim();
}
