import { extname } from 'node:path';
import type { Tree } from '../tree/tree.ts';
import type { DetectedTest, Mark } from './marks.ts';

const TITLE = `(?<quote>["'])(?<name>.+?)\\k<quote>`;
const RSPEC_TEST = new RegExp(`^\\s*[xf]?(it|specify|example|scenario|test|should)[ (]\\s*${TITLE}`);
const SUITE =
  /^\s*(?:(?:RSpec\.)?[xf]?(?:describe|context|feature)[ (]\s*|(?:\w+ )*class )(?:"(.+?)"|'(.+?)'|([\w:]+))/;
const ANNOTATION = /^\s*(\[|@|#\[)/;
const TEST_ANNOTATION = /^\s*(\[<?|@|#\[)(Fact|Theory|Test|TestCase|TestMethod|DataTestMethod|ParameterizedTest)\b/;
const SKIP_MARK =
  /^\s*x(it|specify|example|scenario|describe|context)\b|\bSkip\s*=|[[@](Ignore|Disabled)\b|, *(:skip|(skip|pending): *(true|"))/m;
const SKIP_CALL =
  /^\s*((skip|pending)(\s*$|\s+["'\w]|\()|Assert\.(Ignore|Inconclusive)|GTEST_SKIP|\$this->markTestSkipped)/;
const ANNOTATED_NAME = /(?:``?(?<name>[^`]+)``?|(?<plain>\w+))\s*\(/;

const DECLARATIONS: [RegExp, RegExp[]][] = [
  [/^\.(rb|cr|exs|lua|dart|coffee)$/, [RSPEC_TEST, /^\s*def (?<name>test_\w+)/]],
  [
    /^\.(sh|bash|zsh|bats|)$/,
    [new RegExp(`^\\s*@test\\s+${TITLE}`), /^\s*(function\s+)?(?<name>test[_A-Z]\w*)\s*(\(\)|\{)/],
  ],
  [/^\.(php|swift)$/, [/\bfunc(tion)? (?<name>test\w+)\s*\(/, RSPEC_TEST]],
  [
    /^\.(c|cc|cpp|cxx)$/,
    [
      /^TEST(_[FP])?\(\w+,\s*(?<name>\w+)/,
      new RegExp(`^TEST_CASE\\(${TITLE}`),
      /^(static )?(void|int) (?<name>test_\w+)\(.*[^;]$/,
    ],
  ],
  [/^\.(cs|fs|vb|kt|scala|groovy)$/, []],
];

/** A line of a plain script that checks one named thing: `check "adds numbers" 3 "$(add 1 2)"`. */
const SCRIPT_CHECK = new RegExp(`^\\s*(check|run_test|test_case|it|expect|assert)\\w*\\s+(?!["']\\$)${TITLE}`);

export function isTestScript(path: string): boolean {
  return DECLARATIONS.some(([extensions]) => extensions.test(extname(path)));
}

/**
 * Builds a tree with one node per line. Spacing and quotes are normalised, so it can be compared like a syntax tree.
 */
export function textTree(source: string): Tree {
  const root: Tree = { type: 'program', named: true, text: source, start: 0, end: source.length, children: [] };
  for (const { 0: line, index: start } of source.matchAll(/^.*\S.*$/gm)) {
    if (/^\s*(#(?!\[)|\/\/)/.test(line)) continue;
    const text = (line.match(/"[^"]*"|'[^']*'|\w+|[^\s;]/g) ?? []).join(' ').replaceAll("'", '"');
    root.children.push({
      type: 'line',
      named: true,
      text,
      start,
      end: start + line.length,
      parent: root,
      children: [],
    });
  }
  return root;
}

/** Finds tests by their first line and their indentation, and gathers each one's lines into a block of `root`. */
export function findTextTests(path: string, root: Tree): DetectedTest[] {
  const patterns = DECLARATIONS.find(([extensions]) => extensions.test(extname(path)))?.[1] ?? [];
  const lines = root.children;
  const texts = lines.map(({ start, end }) => root.text.slice(start, end));
  const found: DetectedTest[] = [];
  let suites: { name: string; indent: number; marks: Mark[] }[] = [];
  root.children = [];
  for (let first = 0; first < lines.length; ) {
    let head = first;
    while (ANNOTATION.test(texts[head] ?? '') && !/^\s*(@test |\[\[? )|\{/.test(texts[head] ?? '')) head++;
    const line = texts[head] ?? '';
    const heading = texts.slice(first, head + 1);
    suites = suites.filter(({ indent }) => indent < indentOf(line) || line.trim() === '{');
    const isAnnotated = heading.some((text) => TEST_ANNOTATION.test(text));
    const declared = (isAnnotated ? [ANNOTATED_NAME] : patterns).map((pattern) => pattern.exec(line)).find(Boolean);
    const { name, plain } = (declared ?? SCRIPT_CHECK.exec(line))?.groups ?? {};
    const title = name ?? plain;
    const last = title ? lastLineOf(texts, head) : head;
    const own = lines.slice(first, last + 1);
    if (title) {
      const node = blockOf(own, root);
      const marks = [
        ...suites.flatMap((suite) => suite.marks),
        ...marksOn(heading),
        ...skipsIn(texts.slice(head + 1, last)),
      ];
      found.push({ name: title, suites: suites.map((suite) => suite.name), node, marks, guessed: !declared });
      root.children.push(node);
    } else {
      const suite = SUITE.exec(line)?.slice(1).find(Boolean);
      if (suite) suites.push({ name: suite, indent: indentOf(line), marks: marksOn(heading) });
      root.children.push(...own);
    }
    first = last + 1;
  }
  return found;
}

function indentOf(line: string): number {
  return line.search(/\S/);
}

function lastLineOf(lines: string[], head: number): number {
  const indent = indentOf(lines[head] ?? '');
  let last = head;
  while (indentOf(lines[last + 1] ?? '') > indent || lines[last + 1]?.trim() === '{') last++;
  const closing = lines[last + 1] ?? '';
  return indentOf(closing) === indent && /^\s*(\}|end\b)/.test(closing) ? last + 1 : last;
}

function blockOf(lines: Tree[], root: Tree): Tree {
  const start = lines[0]?.start ?? 0;
  const end = lines.at(-1)?.end ?? 0;
  const block = {
    type: 'block',
    named: true,
    text: root.text.slice(start, end),
    start,
    end,
    parent: root,
    children: lines,
  };
  for (const line of lines) line.parent = block;
  return block;
}

function marksOn(heading: string[]): Mark[] {
  const code = heading.join('\n').replace(/"[^"]*"|'[^']*'/g, '""');
  if (SKIP_MARK.test(code)) return ['skip'];
  return /^\s*f(it|describe|context)\b|:focus\b|focus: true/.test(code) ? ['only'] : [];
}

function skipsIn(body: string[]): Mark[] {
  return body.flatMap((line): Mark[] => {
    if (!SKIP_CALL.test(line)) return [];
    const isConditional =
      indentOf(line) > indentOf(body[0] ?? '') || / (if|unless) /.test(line.replace(/"[^"]*"|'[^']*'/g, ''));
    return [isConditional ? 'maybe-skip' : 'skip'];
  });
}
