import { posix } from 'node:path';
import type { Outline } from '../source/outline/index.ts';
import { missingFrom } from '../source/outline/support.ts';
import { callOf } from '../source/tree/calls.ts';
import { stringOf } from '../source/tree/literals.ts';
import { parts, type Tree, walk } from '../source/tree/tree.ts';

const MODULE_MOCK = /^((vi|jest)\.(mock|doMock|setMock|unstable_mockModule)|mock\.module)$/;
const OWN_OR_ASSERTIONS = /^([.~#]|@\/|(node:)?assert)/;

/** Runners hoist these, so one counts for the whole file wherever it stands. */
export function newModuleMocks(
  before: Outline,
  after: Outline,
): { node: Tree; module: string; isUnderTest: boolean }[] {
  const sources = before.support.flatMap(({ imported }) => imported?.source ?? []);
  const underTest = new Set(sources.filter((source) => OWN_OR_ASSERTIONS.test(source)).map(stem));
  return missingFrom(mocksIn(after), mocksIn(before)).map(({ node, module, shape }) => ({
    node,
    module,
    isUnderTest: underTest.has(shape),
  }));
}

function mocksIn({ root, source }: Outline): { node: Tree; module: string; shape: string }[] {
  return walk(/mock/i.test(source) ? root : undefined).flatMap((node) => {
    const call = node.type === 'expression_statement' ? callOf(parts(node)[0]) : undefined;
    if (!call || !MODULE_MOCK.test(call.chain.join('.')) || (call.name !== 'mock' && node.parent !== root)) return [];
    const module = stringOf(call.args[0]) ?? stringOf(callOf(call.args[0])?.args[0]);
    return module ? [{ node, module, shape: stem(module) }] : [];
  });
}

function stem(module: string): string {
  return posix.normalize(module).replace(/(\/index)?(\.[cm]?[jt]sx?)?$/, '');
}
