import type { SuiteResult, TestRef, TestResult } from '../../test-runners/types.ts';

const SEPARATOR = ' > ';
const ANY_FILE = '*';
const PLACEHOLDER = /\$\{[^}]*\}|\$[\w.#]+|%[-+#.\d]*[a-zA-Z#$]|\{\w*\}/;
const BUILD_OUTPUT = /^((?:.*\/)?)\.?(?:dist|build|out|lib|tmp)[^/]*\/(.+)$/;
/** pytest's and JUnit's parameters, as in `test_add[1-2]` and `adds(int)[1]`. */
const PARAMETERS = /^(\([^)]*\))?(\[.*\])?$/s;

/** One line that `parseTestLabel` reads back, such as `tests/a.test.js > suite > name`. */
export function testLabel({ file, suites, name }: TestRef): string {
  const quote = (part: string) =>
    part
      .replace(/\\|(?<=^| )>(?= |$)/g, '\\$&')
      .replaceAll('\n', '\\n')
      .replaceAll('\r', '\\r');
  return [file ?? ANY_FILE, ...suites, name].map(quote).join(SEPARATOR);
}

export function parseTestLabel(label: string): TestRef {
  const unquote = (part: string) => part.replace(/\\(.)/g, (_, next: string) => ({ n: '\n', r: '\r' })[next] ?? next);
  const parts = label.split(SEPARATOR).map(unquote);
  const name = parts.pop() ?? '';
  const [file = ANY_FILE, ...suites] = parts;
  return file === ANY_FILE ? { name, suites } : { name, suites, file };
}

/** Such as `suite > name`, for a finding that names the file separately. */
export function fullTitle({ suites, name }: TestRef): string {
  return [...suites, name].join(SEPARATOR);
}

export function refOf({ name, suites, file }: TestRef): TestRef {
  return file === undefined ? { name, suites } : { name, suites, file };
}

export function uniqueRefs(tests: TestRef[]): TestRef[] {
  return [...new Map(tests.map((test) => [testLabel(test), refOf(test)])).values()];
}

/**
 * The results of one test, which may be named as the source declares it: several, if it is a table.
 * A test of the same name in another file or suite never stands in for it.
 */
export function findResults(result: SuiteResult, test: TestRef): TestResult[] {
  return result.flatMap(({ tests }) => matching(tests, test));
}

export function matching<T extends TestRef>(candidates: T[], test: TestRef): T[] {
  const inFile = candidates.filter(({ file }) => file === test.file);
  const pool = inFile.length > 0 ? inFile : candidates.filter((candidate) => mayShareFile(test, candidate));
  const within = (titles: string[]) => pool.filter(({ suites }) => isEnclosed(titles, suites));
  const direct = within(test.suites);
  const enclosed = direct.length === 0 && runsUnderAnotherName(test) ? within(test.suites.slice(1)) : direct;
  const ways = [
    ({ name }: T) => name === test.name,
    ({ name }: T) => titleFits(test.name, name),
    // A macro or a decorator has made the test into a group of cases.
    ({ suites }: T) => suites.length > test.suites.length && suites.at(-1) === test.name,
  ];
  // Some JUnit and TAP writers give the enclosing titles and the name as one.
  const joined = (separator: string) => [...test.suites, test.name].join(separator);
  const found =
    ways.map((fits) => enclosed.filter(fits)).find((matches) => matches.length > 0) ??
    pool.filter(({ name }) => test.suites.length > 0 && [joined(' '), joined(SEPARATOR)].includes(name));
  const depth = found.reduce((least, { suites }) => Math.min(least, suites.length), Number.POSITIVE_INFINITY);
  return found.filter(({ suites }) => suites.length === depth);
}

/** Whether a title in the source, with its placeholders, can give this title in a report. */
export function titleFits(declared: string, reported: string): boolean {
  // Go writes a subtest's spaces as underscores.
  const normalize = (text: string) => text.replace(/[\s_]+/g, ' ').trim();
  const source = normalize(declared);
  const title = normalize(reported);
  if (title.startsWith(source) && PARAMETERS.test(title.slice(source.length))) return true;
  const pieces = declared.split(PLACEHOLDER).map((piece) => normalize(piece).replaceAll('%%', '%'));
  if (pieces.length === 1 || !title.startsWith(pieces[0] ?? '') || !title.endsWith(pieces.at(-1) ?? '')) return false;
  let position = 0;
  return pieces.every((piece) => {
    const index = title.indexOf(piece, position);
    position = index + piece.length;
    return index !== -1;
  });
}

/** A Go suite's methods are reported under the function that runs them, and a mixin's under the classes that use it. */
function runsUnderAnotherName({ file = '', suites: [outer = ''] }: TestRef): boolean {
  if (file.endsWith('.go')) return /^(\w*suite\w*|S)$/i.test(outer) && !/^Test/.test(outer);
  return file.endsWith('.py') && /Mixin|Base|Abstract/.test(outer);
}

/** A report adds what the source does not show, such as a package or a module path. */
function isEnclosed(declared: string[], reported: string[]): boolean {
  let next = 0;
  for (const title of reported) {
    const wanted = declared[next];
    if (wanted !== undefined && (wanted === title || titleFits(wanted, title))) next += 1;
  }
  return next === declared.length;
}

function mayShareFile(test: TestRef, candidate: TestRef): boolean {
  return test.file === undefined || candidate.file === undefined || isSameFile(test.file, candidate.file);
}

/** Also true of a TypeScript file and its compiled copy, which is what some projects run. */
export function isSameFile(source: string, reported: string): boolean {
  const compiled = source.replace(/\.([cm]?)tsx?$/, '.$1js');
  if (reported === source || reported === compiled) return true;
  const [, project, route] = BUILD_OUTPUT.exec(reported) ?? [];
  return compiled !== source && project !== undefined && compiled.startsWith(project) && compiled.endsWith(`/${route}`);
}
