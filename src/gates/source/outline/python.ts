import { callOf, chainOf } from '../tree/calls.ts';
import { not, truthOf } from '../tree/constants.ts';
import { stringOf } from '../tree/literals.ts';
import { field, isFunction, namedChildren, type Tree, walk } from '../tree/tree.ts';
import { type DetectedTest, type Mark, skipsAround, skipsCalledIn, skipWhen } from './marks.ts';

const NOT_A_TEST = /^(?!.*\bmark\.).*(fixture|property)$/;
const SKIPPERS = ['pytest', 'self', 'unittest', 'skip', 'SkipTest'];

export function findPythonTests(root: Tree): DetectedTest[] {
  return testsIn(root, [], []);
}

function testsIn(scope: Tree, suites: string[], inherited: Mark[]): DetectedTest[] {
  const members = walk(scope, (node) => node.parent === scope || !isDefinition(node.parent));
  const definitions = members.filter((node) => node !== scope && isDefinition(node));
  const around = [...inherited, ...marksOfScope(scope, definitions)];
  const lastByName = new Map(definitions.map((node) => [`${node.parent?.start}:${nameOf(node)}`, node]));
  return definitions.flatMap((node) => {
    const definition = field(node, 'definition') ?? node;
    const name = nameOf(node);
    const decorators = namedChildren(node).flatMap((part) => (part.type === 'decorator' ? namedChildren(part) : []));
    const marks = [...around, ...decorators.flatMap(marksOf)];
    // A later definition of the same name replaces this one before any runner sees it.
    if (lastByName.get(`${node.parent?.start}:${name}`) !== node) marks.push('skip');
    const body = field(definition, 'body');
    if (definition.type === 'class_definition') {
      return body && mayBeTestClass(definition) ? testsIn(body, [...suites, name], marks) : [];
    }
    const isFixture = decorators.some((decorator) => NOT_A_TEST.test(chainOf(decorator).join('.')));
    if (!name.startsWith('test') || isFixture) return [];
    marks.push(...skipsCalledIn(definition, SKIPPERS), ...skipsAround(node));
    return [{ name, suites, node, fn: definition, marks }];
  });
}

function isDefinition(node: Tree | undefined): boolean {
  return /^(decorated|class|function)_definition$/.test(node?.type ?? '');
}

function nameOf(node: Tree): string {
  return field(field(node, 'definition') ?? node, 'name')?.text ?? '';
}

function mayBeTestClass(definition: Tree): boolean {
  const bases = field(definition, 'superclasses')?.text ?? '';
  return /^Test|Tests?$|Mixin|Base|Suite|Case/.test(nameOf(definition)) || /Test|Mixin|Base|Suite|Case/.test(bases);
}

/** `pytestmark`, `__test__`, and skips in the scope itself or in its set-up. */
function marksOfScope(scope: Tree, definitions: Tree[]): Mark[] {
  const setUps = definitions.filter(
    (node) => /^set_?up/i.test(nameOf(node)) || /^@.*autouse\s*=\s*True/.test(node.text),
  );
  const called = setUps.flatMap((node) => skipsCalledIn(walk(node).find(isFunction), SKIPPERS));
  const stated = namedChildren(scope).flatMap((statement): Mark[] => {
    if (isDefinition(statement)) return [];
    const [assignment] = namedChildren(statement);
    const target = field(assignment, 'left')?.text;
    const value = field(assignment, 'right');
    if (target === '__test__') return truthOf(value) === false ? ['skip'] : [];
    if (target === 'pytestmark' && value)
      return (/^(list|tuple)$/.test(value.type) ? namedChildren(value) : [value]).flatMap(marksOf);
    const isPlain = /^(expression|raise)_statement$/.test(statement.type);
    return skipsCalledIn(statement, ['pytest', 'unittest', 'SkipTest']).map((mark) => (isPlain ? mark : 'maybe-skip'));
  });
  return [...called, ...stated];
}

function marksOf(decorator: Tree): Mark[] {
  const name = chainOf(decorator).at(-1) ?? '';
  const args = callOf(decorator)?.args ?? [];
  const condition = args.find((arg) => (field(arg, 'name')?.text ?? 'condition') === 'condition');
  const expression = field(condition, 'value') ?? condition;
  // pytest evaluates a condition that is given as a string.
  const truth = !expression || (stringOf(expression) === undefined ? truthOf(expression) : undefined);
  if (name === 'skip') return ['skip'];
  if (name === 'expectedFailure') return ['inverted'];
  if (name === 'xfail') return truth ? ['inverted'] : skipWhen(truth);
  if (/^skipif$/i.test(name)) return skipWhen(truth);
  if (name === 'skipUnless') return skipWhen(not(truth));
  if (name === 'parametrize' && args[1]?.text === '[]') return ['skip'];
  return /^(skip|requires?_|needs_)/.test(name) ? ['maybe-skip'] : [];
}
