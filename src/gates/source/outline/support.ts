import { surplus } from '../../../system/collections.ts';
import { type Import, importsOf, namesDefinedBy } from '../tree/bindings.ts';
import { shapeOf, significantChildren } from '../tree/shape.ts';
import { isStatementList, selfAndAncestors, type Tree, walk } from '../tree/tree.ts';

/** A part of a test file that is not a test: an import, a helper, a hook, or the wrapper of a suite. */
export interface Support {
  node: Tree;
  shape: string;
  names: string[];
  imported?: Import;
  /** It encloses tests, and `shape` leaves out the statements in it. */
  isFrame?: boolean;
}

export function findSupport(root: Tree, tests: Tree[]): Support[] {
  const holders = new Set(tests.flatMap((test) => selfAndAncestors(test).slice(1)));
  const read = (list: Tree): Support[] =>
    significantChildren(list).flatMap((node) => {
      if (!node.named) return [];
      if (!holders.has(node)) return supportFrom(node);
      const lists = walk(node, (inner) => holders.has(inner) && !isStatementList(inner.parent)).filter(isStatementList);
      const frame = { node, shape: shapeOf(node, new Set(lists)), names: namesDefinedBy(node), isFrame: true };
      return [frame, ...lists.flatMap(read)];
    });
  return read(root);
}

function supportFrom(node: Tree): Support[] {
  const imports = importsOf(node);
  if (!imports)
    return node.type === 'pass_statement' ? [] : [{ node, shape: shapeOf(node), names: namesDefinedBy(node) }];
  return imports.map((imported) => ({ node, shape: JSON.stringify(imported), names: [imported.name], imported }));
}

/** The pieces of `these` whose shape `those` lacks, counting repeats. */
export function missingFrom<T extends { shape: string }>(these: readonly T[], those: readonly T[]): T[] {
  return surplus(these, those, ({ shape }) => shape);
}

/** Whether one piece may be a later version of the other: they share a name, or neither has one. */
export function shareName(a: Support, b: Support): boolean {
  return a.names.length + b.names.length === 0 || a.names.some((name) => b.names.includes(name));
}
