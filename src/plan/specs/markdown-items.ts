import { findCriteria } from './criteria.ts';
import { findExemptions } from './exemptions.ts';
import { idFromText, saysManual } from './ids.ts';
import { findLabels, type Label } from './labels.ts';
import type { Line } from './lines.ts';
import type { SpecItem } from './spec.ts';

export interface MarkdownItem extends SpecItem {
  /** A `criterion` is Kiro's, a `step` a heading with boxes under it, and a `box` a checkbox of its own. */
  form: 'statement' | 'criterion' | 'step' | 'box';
  file: string;
  line: Line;
  /** The checkboxes that must all be ticked for it to be done: its own, and those of its parts. */
  boxes: Line[];
}

type Start = Pick<MarkdownItem, 'id' | 'text' | 'form' | 'weight'>;

/** The requirements and tasks of spec-kit, Kiro, OpenSpec and checklist plans, each with the lines that belong to it. */
export function findMarkdownItems(lines: readonly Line[], file: string): MarkdownItem[] {
  const labels = findLabels(lines);
  const criteria = findCriteria(lines, file);
  const exemptions = findExemptions(lines, labels);
  const owners = new Map<Line | undefined, MarkdownItem | undefined>();
  const found: MarkdownItem[] = [];
  for (const [index, line] of lines.entries()) {
    const owner = owners.get(line.parent);
    const criterion = !owner && criteria.get(line);
    const start: Start | undefined = criterion
      ? { ...criterion, form: 'criterion', weight: 'required' }
      : startOf(line, labels.get(line));
    // What stands under a heading with an id is a part of it, unless it has an id too.
    const isPart = line.box && owner && owner.form !== 'box';
    const exemption = exemptions.get(line);
    if (start && (!isPart || start.weight === 'required')) {
      const parent = owner?.form === 'box' ? owner.id : undefined;
      found.push({ ...start, isDone: false, parent, exemption, file, line, boxes: line.box ? [line] : [] });
      owners.set(line, found.at(-1));
      continue;
    }
    const previous = lines[index - 1];
    const isWrapped =
      previous?.number === line.number - 1 && !line.bullet && !line.heading && !/^[*_|<]/.test(line.plain);
    const whole = owner ?? (isWrapped ? owners.get(previous) : undefined);
    if (!whole) continue;
    whole.text += `\n${line.text}`;
    if (line.box && exemption === whole.exemption) whole.boxes.push(line);
    if (whole === owner || !lines[index + 1]?.bullet) owners.set(line, whole);
  }

  const items = found
    .filter(({ form, boxes }) => form !== 'step' || boxes.length > 0)
    .map((item): MarkdownItem => {
      const isDone = item.boxes.length > 0 && item.boxes.every(({ box }) => box === 'ticked');
      return { ...item, text: item.text.trim(), isDone, weight: saysManual(item.line.text) ? 'check' : item.weight };
    });
  const hasSteps = items.some(({ form }) => form === 'step');
  return items.filter(({ form, weight }) => !hasSteps || form !== 'box' || weight === 'required');
}

function weightOf({ prefix, hasHyphen, digits }: Label): SpecItem['weight'] {
  // spec-kit's success criteria.
  if (prefix === 'SC') return 'check';
  return hasHyphen || digits.startsWith('0') ? 'required' : 'tracked';
}

function startOf(line: Line, label: Label | undefined): Start | undefined {
  const { heading, box } = line;
  if (label) {
    return { id: label.id, text: label.text, form: box ? 'box' : 'statement', weight: weightOf(label) };
  }
  const after = (start: string) =>
    line.text
      .slice(start.length)
      .replace(/^[*_]+\s|[*_~]{1,4}$/g, '')
      .trim();
  // OpenSpec keeps ADDED and MODIFIED in any language.
  const isDelta = heading && /^(ADDED|MODIFIED|REMOVED)\b/.test(line.parent?.plain ?? '');
  const namePrefix = isDelta ? /^[*_]*\p{L}+:\s*(?=\S)/u : /^[*_]*requirement:\s*(?=\S)/i;
  const named = heading ? namePrefix.exec(line.plain)?.[0] : undefined;
  if (named) return { id: after(named), text: after(named), form: 'statement', weight: 'tracked' };
  const [title, kind, step] =
    (heading && /^[*_]*(task|iteration) (\d+(?:\.\d+)*)\b[^\p{L}\d]*/iu.exec(line.plain)) || [];
  if (title) return { id: `${kind?.toLowerCase()}-${step}`, text: after(title), form: 'step', weight: 'tracked' };
  if (!box || line.text === '') return undefined;
  const [numbered, number] =
    /^[*_~]*(\d+(?=\.[*_]*(?:\s|[^\p{ASCII}]))|\d+(?:\.\d+)+)\.?[*_]*(?:\s+|(?=[^\p{ASCII}]))/u.exec(line.plain) ?? [];
  return {
    id: number ?? idFromText(line.text),
    text: line.text.slice(numbered?.length),
    form: 'box',
    weight: 'tracked',
  };
}
