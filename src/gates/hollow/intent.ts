import { posix } from 'node:path';
import type { FoundTest, Outline } from '../source/outline/index.ts';

/** With this many different calls, a test runs a whole scenario, and any of them may check something. */
const SCENARIO_CALLS = 5;

const HARM =
  'throw|rais|panic|crash|error|fail|reject|hang|block|deadlock|leak|warn|exception|blow|overflow|segfault|loop|explod|die|complain|abort';
const DENIES_HARM = new RegExp(
  `\\b(not|n t|never|no|none|without|doesnt|dont|non|used to|would)\\b.{0,30}\\b(${HARM})|\\bno(${HARM})`,
);
const SMOKE =
  /\b(smoke|compil\w+|type ?check\w*|regressions?|issues?|bugs?|gh|ticket|trac|pull request|rac(es?|y)|deadlocks?|segfault\w*|crash\w*|leaks?|no ?op|import(s|able)?|stress|fuzz(er|ed|ing)?|bench(mark\w*)?|panic\w*|terminates?|tolerates?|survives?|concurren\w+|safe(ly)?|send|sync|drop|ensures?|make sure|coverage|nop|out of (range|bounds)|clos(e|es|ing)|teardown)\b/;
const ACCEPTS =
  /\b(accept\w*|allow\w*|valid|succe(eds?|ss\w*)|pass(es|ing)?|permit\w*|should (work|run|be (ok|fine))|can be|instantiat\w+)\b/;
const SAMENESS =
  /\b(same|itself|self|equal\w*|eq|ident\w+|determinis\w+|stable|consistent\w*|cach\w+|memo\w*|singletons?|reflexiv\w+|idempoten\w+|hash\w*|repeat\w*|nan|intern\w*|pure|reproduc\w+|cmp|compar\w+|ord|copy)\b/;
const EXPECTS_ERROR = /toThrow|\brejects\b|\bthrows\b|[rR]aises|assertThrows|should_panic/g;
const ERROR_EXPECTATION_REACH = 160;

/** Its name or its comments say that running without an error is the point. */
export function saysItOnlyRuns(test: FoundTest): boolean {
  const words = statedIntent(test);
  return DENIES_HARM.test(words) || SMOKE.test(words) || ACCEPTS.test(words);
}

/**
 * It plays a long scenario, or calls something that reports by throwing: a validator, or what other tests expect to
 * throw.
 */
export function looksLikeItOnlyRuns({ outline, node }: FoundTest, callees: ReadonlySet<string>): boolean {
  if (callees.size >= SCENARIO_CALLS || /\.(parse|parseAsync|validate\w*)\(/.test(node.text)) return true;
  const throwing = namesNearExpectedErrors(outline);
  return [...callees].some((name) => throwing.has(name));
}

export function isAboutSameness(test: FoundTest): boolean {
  return SAMENESS.test(asWords([test.name, ...commentsOn(test)]));
}

const throwers = new WeakMap<Outline, Set<string>>();

function namesNearExpectedErrors(outline: Outline): Set<string> {
  const { source } = outline;
  const around = ({ 0: match, index }: RegExpExecArray) => {
    const isPostfix = /toThrow|rejects/.test(match) && source[index - 2] === ')';
    const start = isPostfix ? source.lastIndexOf('expect(', index) : index;
    return source.slice(start, isPostfix ? index : index + ERROR_EXPECTATION_REACH).split(/\n\s*\n/, 1)[0] ?? '';
  };
  const names =
    throwers.get(outline) ??
    new Set([...source.matchAll(EXPECTS_ERROR)].flatMap((match) => around(match).match(/\w+/g) ?? []));
  throwers.set(outline, names);
  return names;
}

function statedIntent(test: FoundTest): string {
  const setting = [posix.basename(test.file), ...test.suites].filter((name) =>
    /smoke|regress|issue|compile|types|no_?o?p(?![a-z])/i.test(name),
  );
  return asWords([test.name, ...commentsOn(test), setting.length > 0 ? 'smoke' : '']);
}

/** The comments above and in a test, and its docstring. */
function commentsOn({ node, outline }: FoundTest): string[] {
  const linesAbove = outline.source
    .slice(Math.max(0, node.start - 600), node.start)
    .split('\n')
    .slice(0, -1);
  const above = linesAbove.slice(linesAbove.findLastIndex((line) => !/^\s*(\/\/|#|\/?\*)/.test(line)) + 1);
  return [above.join(' '), ...(node.text.match(/(\/\/|#(?!\[)).*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""/g) ?? [])];
}

function asWords(texts: string[]): string {
  return texts
    .join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^A-Za-z]+/g, ' ')
    .toLowerCase();
}
