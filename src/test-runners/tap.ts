import { stripVTControlCharacters } from 'node:util';
import { lineTypes, Parser, type Result } from 'tap-parser';
import { causeOf } from './failure-cause.ts';
import { noOutcomes, type Outcomes } from './report.ts';
import type { TestResult } from './types.ts';

const PLAN = /^1\.\.(\d+)\b/;
const YAML_BLOCK = /^( +)---\n([\s\S]*?)\n\1\.\.\.\n/;

interface TestPoint {
  result: Result;
  /** The comments since the previous point: tape's title for the points that follow, or what a file printed. */
  comments: string[];
  /** Its YAML block as text, because tape's is often not valid YAML. */
  details: string[];
  children: TestPoint[];
}

interface TapStream {
  points: TestPoint[];
  trailingComments: string[];
}

export function readTap(text: string): Outcomes {
  const outcomes = noOutcomes();
  const parser = new Parser();
  const stream = listenTo(parser);
  parser.on('bailout', (reason) => outcomes.problems.push(`says "${`Bail out! ${reason}`.trim()}"`));

  // A command may print several TAP streams. The parser ignores whatever follows a closing plan, so it sees no plans.
  let planned: number | undefined;
  for (const line of stripVTControlCharacters(text).split(/\r?\n/)) {
    const count = PLAN.exec(line)?.[1];
    if (count) planned = (planned ?? 0) + Number(count);
    // The parser stalls on these characters, which progress bars print.
    else parser.write(`${line.replace(/[\r\u2028\u2029]/g, ' ')}\n`);
  }
  // Unlike `end`, this flushes the last point without adding a comment about the missing plan.
  parser.emitResult();

  const { points, trailingComments } = stream;
  if (planned === undefined) outcomes.problems.push('has no plan, so it may have been cut short');
  else if (planned !== points.length) outcomes.problems.push(`plans ${planned} tests and holds ${points.length}`);

  // Under tape each assertion is a point, headed by its test's title. Other runners put diagnostics in comments.
  const hasHeadings = Boolean(points[0]?.comments.length) && !text.includes('# Subtest');
  let heading: string[] = [];
  for (const [index, point] of points.entries()) {
    if (hasHeadings && point.comments.length > 0) heading = point.comments.slice(-1);
    if (!hasHeadings && point.details.length === 0) point.details = points[index + 1]?.comments ?? trailingComments;
    collect(point, heading, outcomes);
  }
  return outcomes;
}

/** Returns a stream that fills up as the parser reads. */
function listenTo(parser: Parser): TapStream {
  const stream: TapStream = { points: [], trailingComments: [] };
  let subtests: TapStream | undefined;
  let textAfterPoint = '';
  parser.on('child', (child) => {
    subtests = listenTo(child);
  });
  parser.on('comment', (comment) => stream.trailingComments.push(comment.replace(/^\s*# ?/, '').trimEnd()));
  parser.on('line', (line) => {
    textAfterPoint = lineTypes.testPoint.test(line) ? '' : textAfterPoint + line;
  });
  parser.on('assert', (result) => {
    const comments = stream.trailingComments.splice(0);
    stream.points.push({ result, comments, details: yamlLines(textAfterPoint), children: subtests?.points ?? [] });
    subtests = undefined;
  });
  return stream;
}

function yamlLines(text: string): string[] {
  const [, indent = '', block] = YAML_BLOCK.exec(text) ?? [];
  return block?.split('\n').map((line) => line.slice(indent.length)) ?? [];
}

function collect({ result, comments, details, children }: TestPoint, suites: string[], outcomes: Outcomes): void {
  const { name } = result;
  for (const child of children) collect(child, [...suites, name], outcomes);
  const status = statusOf(result);
  const message = status === 'failed' ? details.join('\n') : undefined;
  // This is how node:test reports a file that does not load.
  if (message !== undefined && /^exitCode: /m.test(message)) {
    const printed = comments.join('\n');
    outcomes.loadFailures.push({ file: name, cause: causeOf(printed), message: printed });
  } else if (!details.includes("type: 'suite'")) {
    outcomes.tests.push({ name, suites, status, message });
  }
}

function statusOf({ ok, skip, todo }: Result): TestResult['status'] {
  if (skip || todo) return 'skipped';
  return ok ? 'passed' : 'failed';
}
