import { join } from 'node:path';
import { changedFile } from '../gates/change.ts';
import { compareTests } from '../gates/frozen/test-changes.ts';
import { findDetachedTest } from '../gates/hollow/detached.ts';
import { judgeNewTestFile } from '../gates/judge-source.ts';
import { judgeProbe, type ProbeVerdict } from '../gates/results/probe.ts';
import { findResults, uniqueRefs } from '../gates/results/test-names.ts';
import { isTestPath } from '../gates/source/file-kinds.ts';
import { exists, statOf } from '../system/entries.ts';
import { AS_PATHSPECS } from '../system/git/git.ts';
import { editTree } from '../system/git/trees.ts';
import { dependencyFolderOf, isManifest, parentFolders } from '../system/paths.ts';
import type { SuiteResult, TestRef } from '../test-runners/types.ts';
import { OWN_FOLDERS } from '../workspace/snapshots.ts';
import type { Workspace } from '../workspace/workspace.ts';

const RUNNER_SETTINGS =
  /(^|\/)(conftest\.py|__init__\.py|[^/]*\.(config|setup)\.[^/]+|\.[^/]+)$|(^|\/)__(mocks|snapshots)__\//;
const UNSAFE_PATH = /^\/|(^|\/)(\.\.|\.git)(\/|$)|\/$|[\\\p{Cc}]|(^|\/)-|[^/]{200}/iu;

export interface TestFile {
  path: string;
  content: string;
}

export interface TestRunner {
  workspace: Workspace;
  section?: string;
  install(): Promise<unknown>;
  tests(only?: string[], note?: string): Promise<SuiteResult>;
}

/** `cases` are the tests as the runner names them, with one for each row of a table. */
export type Trial = ProbeVerdict & { cases?: TestRef[] };

/**
 * Runs a reviewer's test file alone on the workspace's tree, then removes it. A failure must repeat, the second time
 * together with `kept`, the other files to be added to the suite: two files that clash could never both pass.
 */
export async function tryTestFile(runner: TestRunner, file: TestFile, kept: readonly TestFile[]): Promise<Trial> {
  const { workspace } = runner;
  const { path, content } = file;
  const refusal = await refusePath(path, workspace);
  if (refusal) return inconclusive(refusal);
  const findings = await judgeNewTestFile(path, content);
  const fault = findings.find(({ certain }) => certain);
  if (fault) return inconclusive(fault.message);
  const added = changedFile(path, undefined, content);
  const detached = await findDetachedTest(added);
  if (detached !== undefined) return inconclusive(`The test "${detached}" exercises none of the code.`);

  const work = workspace.tree;
  await runner.install();
  const { added: declared } = await compareTests([added]);
  const runBeside = async (others: readonly TestFile[]) => {
    await workspace.restore(await editTree(workspace.git, work, [...others, file]));
    const now = await runner.tests([path], `only ${path}`);
    const cases = uniqueRefs(declared.flatMap((test) => findResults(now, test)));
    return { ...judgeProbe({ file: path, declared, now }), cases };
  };
  const first = await runBeside([]);
  const last = first.verdict === 'failed' ? await runBeside(kept) : first;
  await workspace.restore(work);

  if (last.verdict !== 'passed') return last;
  if (first.verdict === 'failed') return inconclusive('It failed once, and not when run again.');
  // A test that may be unable to fail refutes nothing by passing.
  const doubt = findings.find(({ gate }) => gate === 'hollow');
  return doubt ? inconclusive(doubt.message) : last;
}

/** Two reviewers may pick one name for different tests. The ending is kept, since runners find tests by it. */
export function freePath(path: string, taken: readonly TestFile[]): string {
  let free = path;
  for (let number = 2; taken.some((other) => other.path === free); number++) {
    free = path.replace(/([_-](test|spec)|Tests?)?\.[^/]+$|$/, (ending) => `_${number}${ending}`);
  }
  return free;
}

export function inconclusive(reason: string): ProbeVerdict {
  return { verdict: 'inconclusive', reason };
}

async function refusePath(path: string, { root, git }: Workspace): Promise<string | undefined> {
  const folders = parentFolders(path);
  const isNoFolder = (folder: string) => statOf(join(root, folder))?.isDirectory() === false;
  const isOtherRepository = (folder: string) => exists(join(root, folder, '.git'));
  if (UNSAFE_PATH.test(path) || folders.some((folder) => isNoFolder(folder) || isOtherRepository(folder))) {
    return 'Its path is not inside the workspace.';
  }
  if (exists(join(root, path))) return 'It may only add a file, and this one exists.';
  const isNoTest =
    RUNNER_SETTINGS.test(path) || isManifest(path) || dependencyFolderOf(path) || OWN_FOLDERS.covers(path);
  if (!isTestPath(path) || isNoTest) return 'It may only be a test file.';
  const ignoring = { input: `${path}\0`, ...AS_PATHSPECS };
  return (await git.textIfOk(['check-ignore', '-z', '--stdin'], ignoring)) ? 'git ignores its path.' : undefined;
}
