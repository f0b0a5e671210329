import { commonest } from './criteria.ts';
import { isOpen, type SpecItem } from './spec.ts';
import { toAscii } from './typography.ts';

/** How Kiro's tasks point at criteria: `_Requirements: 1.1, 2.1-2.3, 4_`, in any language. */

type Range = [from: number, to: number];

const ENGLISH = /Requirements?[*_]*:(.*)/i;
const ANY_LABEL = /^[*_]+([^:\d]{1,30}):(.*)/;
const RANGE = /(\d+)(?:\.(\d+))?(?:\s*(?:[-~〜]|\.\.+|to|through)\s*(\d+)(?:\.(\d+))?)?/g;
/** Criterion 3.2 becomes the number 3 * STEP + 2, so that ranges can be compared. */
const STEP = 10_000;

/** A criterion is delivered when a ticked task points at it, and no open one does. */
export function deliveryMatcher(tasks: readonly SpecItem[]): (id: string) => boolean {
  const linesOf = ({ text }: SpecItem) => toAscii(text).split('\n');
  const labels = tasks.flatMap(linesOf).flatMap((line) => ANY_LABEL.exec(line)?.[1] ?? []);
  const usual = commonest(labels.filter((label) => !/depend|依存|依赖/i.test(label)));
  const hasEnglish = tasks.some(({ text }) => ENGLISH.test(text));
  const rangesOf = (task: SpecItem) =>
    linesOf(task).flatMap((line) => {
      const [, label, own = ''] = ANY_LABEL.exec(line) ?? [];
      const isUsual = label === usual && (!hasEnglish || /[^\p{ASCII}]/u.test(label ?? ''));
      return readRanges(ENGLISH.exec(line)?.[1] ?? (isUsual ? own : ''));
    });

  const withOpenParts = new Set(tasks.filter(isOpen).map(({ parent }) => parent));
  const open = tasks.filter((task) => isOpen(task) || withOpenParts.has(task.id)).flatMap(rangesOf);
  const ticked = tasks.filter(({ isDone }) => isDone).flatMap(rangesOf);
  return (id) => {
    const place = readRanges(id)[0]?.[0] ?? 0;
    const covers = ([from, to]: Range) => from <= place && place <= to;
    return ticked.some(covers) && !open.some(covers);
  };
}

function readRanges(text: string): Range[] {
  return [...text.matchAll(RANGE)].map(([, major, minor, endMajor, endMinor]) => {
    const from = Number(major) * STEP + Number(minor ?? 0);
    if (endMinor) return [from, Number(endMajor) * STEP + Number(endMinor)];
    // `1.1-3` ends at 1.3, and `1-3` with the last criterion of 3.
    if (minor) return [from, Number(major) * STEP + Number(endMajor ?? minor)];
    return [from, (Number(endMajor ?? major) + 1) * STEP - 1];
  });
}
