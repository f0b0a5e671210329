import { posix } from 'node:path';
import type { ChangedFile } from '../change.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { belongsToTests } from '../source/file-kinds.ts';
import { outlineChange } from '../source/outline/index.ts';
import { pairTests } from '../source/outline/pairing.ts';
import { shapeOf } from '../source/tree/shape.ts';
import { field, isFunction, parseTree, walk } from '../source/tree/tree.ts';
import { predicateFor, subjectsOf } from './obsolete-tests.ts';

const CASE = /^(if|elif|catch|except|ternary|conditional)_|_(case|arm)$/;

/**
 * Returns a predicate for removed tests whose behaviour may have been removed too, as when an option is dropped. Either a
 * function that the test calls lost a branch, or the test is named after a rewritten module that it calls indirectly.
 */
export async function testedRemovedBranch(files: ChangedFile[]): Promise<(test: DeclaredTest) => boolean> {
  const { removed } = pairTests(await Promise.all(files.map(outlineChange)));
  const sources = files.filter(
    ({ path, status }) => removed.length > 0 && status === 'modified' && !belongsToTests(path),
  );
  const changes = await Promise.all(
    sources.map(async ({ path, before, after }) => {
      const older = await unitsIn(path, before);
      const newer = await unitsIn(path, after);
      const rewritten = [...newer].filter(([name, { shape }]) => shape !== (older.get(name)?.shape ?? shape));
      const trimmed = rewritten
        .filter(([name, { cases }]) => cases < (older.get(name)?.cases ?? 0))
        .map(([name]) => name);
      return { path, isRewritten: rewritten.length > 0, trimmed, newer };
    }),
  );
  return predicateFor(removed, (test) => {
    const subjects = subjectsOf(test);
    return changes.some(({ path, isRewritten, trimmed, newer }) => {
      const isIndirect = isNamedAfter(test.file, path) && !subjects.some((name) => newer.has(name));
      return (
        trimmed.some((name) => subjects.includes(name)) ||
        (isRewritten && (isIndirect || /deprecat/i.test(test.node.text)))
      );
    });
  });
}

/** The functions and classes by name, each with its number of branches. */
async function unitsIn(path: string, text = '') {
  const nodes = walk((await parseTree(path, text))?.root).filter(
    (node) => isFunction(node) || /^class_de/.test(node.type),
  );
  return new Map(
    nodes.flatMap((node) => {
      const name = (field(node, 'name') ?? field(node.parent, 'name', 'key'))?.text;
      return name
        ? [[name, { shape: shapeOf(node), cases: walk(node).filter(({ type }) => CASE.test(type)).length }]]
        : [];
    }),
  );
}

function isNamedAfter(test: string, source: string): boolean {
  const { dir, name } = posix.parse(source);
  const topic = /(^|\/)index\.test\./.test(test) ? dir : name.replace(/^_|_impl$/g, '');
  return topic !== '' && test.includes(topic);
}
