import { causeOf } from './failure-cause.ts';
import { noOutcomes, type Outcomes } from './report.ts';
import type { TestResult } from './types.ts';

const TEST_POINT =
  /^( *)(not )?ok\b(?: +\d+)?(?: +-)? *(.*?)(?: *(?<!\\)# *([Ss][Kk][Ii][Pp]\w*|[Tt][Oo][Dd][Oo])\b.*| +# time=.*)?$/;
const PLAN = /^( *)1\.\.(\d+)\b/;

interface Point {
  indent: number;
  result: TestResult;
  /** The comments since the last point: tape's title for the points that follow, or what a file printed. */
  comments: string[];
  details: string[];
  children: Point[];
}

export function readTap(text: string): Outcomes {
  const outcomes = noOutcomes();
  const points: Point[] = [];
  let comments: string[] = [];
  let planned: number | undefined;
  let yamlEnd: string | undefined;
  for (const line of text.split(/\r?\n/)) {
    const last = points.at(-1);
    if (yamlEnd !== undefined) {
      if (line === yamlEnd) yamlEnd = undefined;
      else last?.details.push(line.slice(yamlEnd.indexOf('.')));
      continue;
    }
    const point = parsePoint(line, comments);
    const plan = PLAN.exec(line);
    if (point) {
      // Subtests come before their parent, further indented.
      const start = points.findLastIndex(({ indent }) => indent <= point.indent) + 1;
      points.push({ ...point, children: points.splice(start) });
      comments = [];
    } else if (plan?.[1] === '') planned = (planned ?? 0) + Number(plan[2]);
    else if (/^ +---$/.test(line)) yamlEnd = line.replace('---', '...');
    else if (/^\s*Bail out!/.test(line)) outcomes.problems.push(`says "${line.trim()}"`);
    else if (/^\s*#/.test(line)) comments.push(line.replace(/^\s*# ?/, ''));
  }

  if (planned === undefined) outcomes.problems.push('has no plan, so it may have been cut short');
  else if (planned !== points.length) outcomes.problems.push(`plans ${planned} tests and holds ${points.length}`);
  // Under tape each assertion is a point, headed by its test's title. Others put diagnostics in comments.
  const hasHeadings = Boolean(points[0]?.comments.length) && !text.includes('# Subtest');
  let heading: string[] = [];
  for (const [index, point] of points.entries()) {
    if (hasHeadings && point.comments.length > 0) heading = point.comments.slice(-1);
    if (!hasHeadings && point.details.length === 0) point.details = points[index + 1]?.comments ?? comments;
    collect(point, heading, outcomes);
  }
  return outcomes;
}

function parsePoint(line: string, comments: string[]): Point | undefined {
  const [matched, indent = '', not, title = '', directive] = TEST_POINT.exec(line) ?? [];
  if (!matched) return undefined;
  const status = directive ? 'skipped' : not ? 'failed' : 'passed';
  const result: TestResult = { name: title.replace(/\\([#\\])/g, '$1'), suites: [], status };
  return { indent: indent.length, result, comments, details: [], children: [] };
}

function collect({ result, comments, details, children }: Point, suites: string[], outcomes: Outcomes): void {
  for (const child of children) collect(child, [...suites, result.name], outcomes);
  const message = result.status === 'failed' ? details.join('\n') : undefined;
  // This is how node:test enters a file that does not load.
  if (message !== undefined && /^exitCode: /m.test(message)) {
    const printed = comments.join('\n');
    outcomes.loadFailures.push({ file: result.name, cause: causeOf(printed), message: printed });
  } else if (!details.includes("type: 'suite'")) outcomes.tests.push({ ...result, suites, message });
}
