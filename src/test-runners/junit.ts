import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { messageOf } from '../system/errors.ts';
import { causeOf } from './failure-cause.ts';
import { noOutcomes, type Outcomes } from './report.ts';
import type { TestRef, TestResult } from './types.ts';

const SOURCE_PATH = /^\S+\.([cm]?[jt]sx?|py|rb|php|exs|bats)$/;
/** How Bun and pytest report a file that does not load. */
const LOAD_FAILURE = /^(\(unhandled error\)|collection failure)$/;

export function readJunit(xml: string): Outcomes {
  const outcomes = noOutcomes();
  try {
    // Test output may contain control characters that XML forbids.
    const { root } = parseXml(
      xml.replace(/(?![\t\n\r])\p{Cc}|&#(x0*1[\da-f]|x0*[0-8bcef]|0*(2[0-9]|3[01]|[0-8]));/giu, ''),
    );
    if (root && /^testsuites?$/.test(root.name)) readSuite(root, [], outcomes);
    else outcomes.problems.push('is not JUnit XML');
  } catch (error) {
    outcomes.problems.push(`is not well-formed XML: ${messageOf(error).split('\n')[0]}`);
  }
  return outcomes;
}

function readSuite(suite: XmlElement, outer: XmlElement[], outcomes: Outcomes): void {
  const path = suite.name === 'testsuite' ? [...outer, suite] : outer;
  const before = outcomes.tests.length + outcomes.loadFailures.length;
  for (const child of elementsOf(suite)) {
    if (child.name === 'testsuite') readSuite(child, path, outcomes);
    else if (child.name === 'testcase') readCase(child, path, outcomes);
  }
  const isEmpty = outcomes.tests.length + outcomes.loadFailures.length === before;
  const { name = 'a suite', errors, failures } = suite.attributes;
  if (isEmpty && (Number(errors) > 0 || Number(failures) > 0))
    outcomes.problems.push(`counts failures in ${name} and names none`);
}

function readCase(testcase: XmlElement, path: XmlElement[], outcomes: Outcomes): void {
  const children = elementsOf(testcase);
  const failure = children.find(({ name }) => name === 'failure' || name === 'error');
  const ref = nameOf(testcase, path);
  const message = failure && describe(failure);
  if (message !== undefined && [ref.name, failure?.attributes.message].some((text = '') => LOAD_FAILURE.test(text))) {
    outcomes.loadFailures.push({ file: ref.file, cause: causeOf(message), message });
    return;
  }
  const status = statusOf(testcase, failure !== undefined);
  const flaky = children.some(({ name }) => name === 'flakyFailure' || name === 'flakyError') || undefined;
  outcomes.tests.push({ ...ref, line: Number(testcase.attributes.line) || undefined, status, message, flaky });
}

function statusOf(testcase: XmlElement, hasFailed: boolean): TestResult['status'] {
  const isSkipped =
    elementsOf(testcase).some(({ name }) => name === 'skipped') ||
    /^(notrun|skipped|disabled)$/.test(testcase.attributes.status ?? '');
  if (isSkipped) return 'skipped';
  return hasFailed ? 'failed' : 'passed';
}

/** JUnit writers disagree on where the file, the class and the enclosing titles go. */
function nameOf({ attributes }: XmlElement, path: XmlElement[]): TestRef {
  const { name = '', classname = '' } = attributes;
  const enclosing = path.map((suite) => suite.attributes.name ?? '');
  const file =
    attributes.file ?? path.at(-1)?.attributes.file ?? [classname, ...enclosing].find((text) => SOURCE_PATH.test(text));
  const title = name.startsWith(`${classname}.`) ? name.slice(classname.length + 1) : name;
  const titles = file === classname ? title.split(' > ') : [title];
  const isClass =
    classname !== file &&
    classname !== 'test' &&
    /^[\p{L}\w.$+:\\]+$/u.test(classname) &&
    !enclosing.slice(1).includes(classname);
  const outer = isClass ? classname.split(/[.$+:\\]+/) : enclosing.filter((title) => title && title !== file);
  return { name: titles.at(-1) ?? name, suites: [...outer, ...titles.slice(0, -1)], file };
}

function describe({ attributes: { type, message = '' }, text }: XmlElement): string {
  const body = text.trim();
  return body !== '' && body.includes(message.trim())
    ? body
    : [[type, message].filter(Boolean).join(': '), body].join('\n');
}

function elementsOf({ children }: XmlElement): XmlElement[] {
  return children.filter((child) => child instanceof XmlElement);
}
