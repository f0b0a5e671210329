import type { ChangedFile } from '../gates/change.ts';
import { editTree, revertPaths } from '../system/git/trees.ts';
import type { SuiteResult, TestRef } from '../test-runners/types.ts';
import { filesOfTests } from './test-files.ts';
import type { Context } from './types.ts';

const RUST_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{.*/ms;

/** Runs new tests with the changed `sources` as they were at `base`. */
export async function runOnOldCode(
  { workspace, commands }: Context,
  base: string,
  sources: ChangedFile[],
  tests: TestRef[],
): Promise<SuiteResult> {
  const { git, tree } = workspace;
  const old = await revertPaths(git, base, tree, (path) => sources.some((file) => file.path === path));
  await workspace.restore(await editTree(git, old, sources.flatMap(withNewRustTests)));
  await commands.install();
  const only = tests.every(({ file }) => file) ? filesOfTests(tests) : undefined;
  const suite = await commands.tests(only, 'on the old code');
  await workspace.restore(tree);
  return suite;
}

/** Rust keeps unit tests at the end of the file that they test. */
function withNewRustTests({ path, before, after }: ChangedFile) {
  const tests = path.endsWith('.rs') && after && RUST_TESTS.exec(after)?.[0];
  return tests && before ? { path, content: before.replace(RUST_TESTS, '') + tests } : [];
}
