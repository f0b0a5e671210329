import { idFromText, saysManual } from './ids.ts';
import type { Line } from './lines.ts';
import type { SpecItem } from './spec.ts';

export interface MarkdownItem extends SpecItem {
  /** A `criterion` is Kiro's, a `step` a heading with boxes under it, and a `box` a checkbox of its own. */
  form: 'statement' | 'criterion' | 'step' | 'box';
}

type Start = Pick<MarkdownItem, 'id' | 'text' | 'form' | 'weight'>;

const LABELLED =
  /^[*_`[]*(([A-Z]{1,6}(?:-[A-Z]{1,8})*)(-?)(\d+)(?:\.\d+)*[a-z]?)(?![a-zA-Z\d])([*_`\]]*\s*[:.–—-]?[*_]*)\s*(.*)/;
const USUAL_PREFIX = /^(N?FR|REQ|R|US|AC|SC)$/;
const NOT_WANTED = /\b(out of scope|non-goals?)\b/i;

/** The requirements and tasks of spec-kit, Kiro, OpenSpec and checklist plans, each with the lines that belong to it. */
export function findMarkdownItems(lines: readonly Line[]): MarkdownItem[] {
  const isId = idTest(lines);
  const found: { item: MarkdownItem; line: Line; boxes: Line[] }[] = [];
  let open: typeof found = [];
  let headings: Line[] = [];
  let label = '';
  const counts = new Map<string, number>();
  // Criterion 2 of requirement 3 is 3.2, also in a list that says "1." on every line.
  const nextCriterion = (requirement: string, { text, bullet }: Line): Start => {
    counts.set(requirement, Math.max(Number(bullet), (counts.get(requirement) ?? 0) + 1));
    return { id: `${requirement}.${counts.get(requirement)}`, text, form: 'criterion', weight: 'required' };
  };
  for (const line of lines) {
    if (line.heading) headings = [...headings.filter((outer) => encloses(outer, line)), line];
    if (line.heading || (!line.bullet && /^\*\*/.test(line.text))) label = line.text;
    open = open.filter((outer) => encloses(outer.line, line));
    const owner = open.at(-1);
    // What stands under a heading with an id is a part of it, unless it has an id too.
    const isPart = line.box && owner && owner.item.form !== 'box';
    const isWanted = !headings.slice(-2).some(({ text, heading }) => heading !== 1 && NOT_WANTED.test(text));
    const requirement = owner ? undefined : kiroRequirementOf(line, headings, label);
    const start = isWanted && (requirement ? nextCriterion(requirement, line) : startOf(line, isId));
    if (start && (!isPart || start.weight === 'required')) {
      const parent = owner?.item.form === 'box' ? owner.item.id : undefined;
      const entry = { item: { ...start, isDone: false, parent }, line, boxes: line.box ? [line] : [] };
      found.push(entry);
      open.push(entry);
    } else if (owner) {
      owner.item.text += `\n${line.text}`;
      if (line.box) owner.boxes.push(line);
    }
  }

  const items = found
    .filter(({ item, boxes }) => item.form !== 'step' || boxes.length > 0)
    .map(({ item, line, boxes }): MarkdownItem => {
      const isDone = boxes.length > 0 && boxes.every(({ box }) => box === 'ticked');
      return { ...item, text: item.text.trim(), isDone, weight: saysManual(line.text) ? 'check' : item.weight };
    });
  const hasSteps = items.some(({ form }) => form === 'step');
  return items.filter(({ form, weight }) => !hasSteps || form !== 'box' || weight === 'required');
}

function encloses(outer: Line, line: Line): boolean {
  if (outer.heading) return !line.heading || line.heading > outer.heading;
  return !line.heading && line.indent > outer.indent;
}

/** The number of the requirement, where the line is one of its acceptance criteria. */
function kiroRequirementOf({ bullet = '' }: Line, headings: readonly Line[], label: string): string | undefined {
  if (!/^\d/.test(bullet) || !/acceptance criteria/i.test(label)) return undefined;
  return headings.map(({ text }) => /^\W*requirement (\d+)\b/i.exec(text)?.[1]).findLast(Boolean);
}

function startOf(line: Line, isId: (match: RegExpExecArray) => boolean): Start | undefined {
  const { text, heading, box } = line;
  const labelled = LABELLED.exec(text);
  if (labelled && isId(labelled) && (box || heading || labelled[5]?.trim())) {
    const [, id = '', prefix, hyphen, digits = '', , rest = ''] = labelled;
    const weight = prefix === 'SC' ? 'check' : hyphen || digits.startsWith('0') ? 'required' : 'tracked';
    return { id, text: rest, form: box ? 'box' : 'statement', weight };
  }
  const [, name] = (heading && /^requirement:\s*(.+)/i.exec(text)) || [];
  if (name) return { id: name, text: name, form: 'statement', weight: 'tracked' };
  const [, kind, step, title = ''] = (heading && /^(task|iteration) (\d+(?:\.\d+)*)\b\W*(.*)/i.exec(text)) || [];
  if (kind) return { id: `${kind.toLowerCase()}-${step}`, text: title, form: 'step', weight: 'tracked' };
  if (!box || text === '') return undefined;
  const [, number, task = text] = /^(\d+(?=\.\s)|\d+(?:\.\d+)+)\.?\s+(.*)/.exec(text) ?? [];
  return { id: number ?? idFromText(text), text: task, form: 'box', weight: 'tracked' };
}

/** `FR-1` and `CQ-002` are ids, and so is `OPS-7` beside `OPS-8`. `SHA-256`, `UTF-8` and `S3` are not. */
function idTest(lines: readonly Line[]): (match: RegExpExecArray) => boolean {
  const matches = lines.map(({ text }) => LABELLED.exec(text));
  const seen = new Set(matches.map((match) => match?.[3] && `${match[2]}-${Number(match[4])}`));
  return ([, , prefix = '', hyphen, digits = '']) =>
    USUAL_PREFIX.test(prefix) ||
    /^0\d/.test(digits) ||
    (hyphen !== '' && [-1, 1].some((step) => seen.has(`${prefix}-${Number(digits) + step}`)));
}
