import { field, namedChildren, type Tree } from '../tree/tree.ts';
import type { DetectedTest, Mark } from './marks.ts';

const TEST_ATTRIBUTE = /^(\w+::)*(test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test|test_log)(\(|$)/;

export function findRustTests(scope: Tree | undefined, suites: string[] = [], inherited: Mark[] = []): DetectedTest[] {
  const inner = namedChildren(scope).filter(({ type }) => type === 'inner_attribute_item');
  const around = [...inherited, ...inner.flatMap((item) => marksOf(attributeText(item)))];
  return namedChildren(scope).flatMap((node) => {
    const name = field(node, 'name')?.text ?? '';
    const attributes = attributesOf(node);
    const marks = [...around, ...attributes.flatMap(marksOf)];
    if (node.type === 'mod_item') return findRustTests(field(node, 'body'), [...suites, name], marks);
    const isTest = attributes.some((text) => TEST_ATTRIBUTE.test(text) || /^cfg_attr\(.*[,:]test\)$/.test(text));
    return node.type === 'function_item' && isTest ? [{ name, suites, node, fn: node, marks }] : [];
  });
}

/** An item that only test builds have, or that takes the place of their assertions. */
export function isTestOnlyItem(item: Tree): boolean {
  if (item.type === 'macro_definition' && /^assert(_eq|_ne)?$/.test(field(item, 'name')?.text ?? '')) return true;
  return attributesOf(item).some((text) => /^cfg\((all\((.*,)?)?test\b/.test(text) || TEST_ATTRIBUTE.test(text));
}

function attributesOf(item: Tree): string[] {
  return item.children.filter(({ type }) => type === 'attribute_item').map(attributeText);
}

function attributeText(item: Tree): string {
  return item.text.replace(/^#!?\[|\]$|\s+/g, '');
}

function marksOf(attribute: string): Mark[] {
  if (/^(ignore\b|cfg_attr\((test|all\(\)),ignore)/.test(attribute)) return ['skip'];
  if (/^should_panic\b/.test(attribute)) return ['inverted'];
  if (/^cfg\((all\((test,)?)?(any\(\)|false|FALSE|never|not\(test\))/.test(attribute)) return ['skip'];
  return /^cfg\((?!test\))|^cfg_attr\(.*\bignore\b/.test(attribute) ? ['maybe-skip'] : [];
}
