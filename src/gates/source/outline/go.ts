import { callOf, parameterNames } from '../tree/calls.ts';
import { stringOf } from '../tree/literals.ts';
import { field, isFunction, namedChildren, type Tree, walk } from '../tree/tree.ts';
import { type DetectedTest, type Mark, skipsAround, skipsCalledIn } from './marks.ts';

export function findGoTests(root: Tree, source: string): DetectedTest[] {
  const constraint = /^\/\/ ?(?:go:|\+)build (.+)/m.exec(source.slice(0, namedChildren(root)[0]?.start))?.[1]?.trim();
  const marks: Mark[] = [];
  if (constraint) marks.push(/^(ignore|never|skip|disabled?)$/.test(constraint) ? 'skip' : 'maybe-skip');
  return namedChildren(root).flatMap((node) => {
    const name = field(node, 'name')?.text ?? '';
    if (!isFunction(node) || !/^(Test|Fuzz)(?![a-z])/.test(name)) return [];
    const receiver = field(node, 'receiver');
    if (!receiver && !/[.*][TF]\s*,?\s*\)$/.test(field(node, 'parameters')?.text ?? '')) return [];
    const suite = /(\w+)\)$/.exec(receiver?.text ?? '')?.[1];
    if (receiver && !/suite|^S$/i.test(suite ?? '')) return [];
    return withSubtests({ name, suites: suite ? [suite] : [], node, fn: node, marks });
  });
}

/** A subtest whose title is computed is a row of its parent's table, not a test of its own. */
function withSubtests(test: DetectedTest): DetectedTest[] {
  const subtests: DetectedTest[] = [];
  walk(test.fn, (node) => {
    const call = node.type === 'expression_statement' ? callOf(namedChildren(node)[0]) : undefined;
    if (call?.name !== 'Run') return true;
    const [title, fn] = call.args;
    const name = stringOf(title);
    const isBenchmark = /^func\(\w+ \*(testing\.)?B\)/.test(fn?.text ?? '');
    if (name === undefined || !isFunction(fn) || isBenchmark) return true;
    node.isTest = true;
    subtests.push({ name, suites: [...test.suites, test.name], node, fn, marks: skipsAround(node) });
    return false;
  });
  const receivers = ['t', 's', 'suite', ...parameterNames(test.fn)];
  const marks = [...test.marks, ...skipsCalledIn(test.fn, receivers)];
  return [{ ...test, marks }, ...subtests.flatMap((sub) => withSubtests({ ...sub, marks: [...marks, ...sub.marks] }))];
}
