import { field, namedChildren, type Tree } from '../tree/tree.ts';
import { type DetectedTest, type Mark, skipsCalledIn } from './marks.ts';

const TEST_ANNOTATION = /^@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Property|Theory)\b/;

export function findJavaTests(scope: Tree | undefined, suites: string[] = [], inherited: Mark[] = []): DetectedTest[] {
  const isJUnit3 = /TestCase$/.test(field(scope?.parent, 'superclass')?.text ?? '');
  return namedChildren(scope).flatMap((node) => {
    const name = field(node, 'name')?.text ?? '';
    const modifiers = node.children.find(({ type }) => type === 'modifiers');
    const annotations = namedChildren(modifiers).map(({ text }) => text);
    const marks = [...inherited, ...annotations.flatMap(marksOf)];
    if (node.type === 'class_declaration') return findJavaTests(field(node, 'body'), [...suites, name], marks);
    const isTest = annotations.some((text) => TEST_ANNOTATION.test(text)) || (isJUnit3 && name.startsWith('test'));
    if (node.type !== 'method_declaration' || !isTest) return [];
    return [{ name, suites, node, fn: node, marks: [...marks, ...skipsCalledIn(node, ['Assumptions'])] }];
  });
}

function marksOf(annotation: string): Mark[] {
  if (/^@(\w+\.)*(Disabled|Ignore)\b|^@Test\b.*enabled\s*=\s*false/s.test(annotation)) return ['skip'];
  if (/^@Test\b.*\bexpected(Exceptions)?\s*=/s.test(annotation)) return ['inverted'];
  return /^@(Disabled|Enabled)[A-Z]/.test(annotation) ? ['maybe-skip'] : [];
}
