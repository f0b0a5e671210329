import { describeCommands, flakyNotes, weakEvidenceNotes } from '../../build/commands/messages.ts';
import { filesOfTests } from '../../build/test-files.ts';
import { type ChangedFile, readChange } from '../../gates/change.ts';
import type { GateFinding } from '../../gates/finding.ts';
import { testPrograms } from '../../gates/frozen/settings/entry-points.ts';
import { testFilesOf } from '../../gates/frozen/test-changes.ts';
import { judgeGreen, judgeGreenTwice } from '../../gates/green/index.ts';
import { judgeSource } from '../../gates/judge-source.ts';
import { judgeParentRun, judgeUnreportedTests, splitByLocation } from '../../gates/red/replayed.ts';
import { couldNotStart } from '../../gates/results/run-evidence.ts';
import { findResults, testLabel, uniqueRefs } from '../../gates/results/test-names.ts';
import { sortFindings } from '../../gates/sort-findings.ts';
import type { Claims } from '../../land/message.ts';
import type { Git } from '../../system/git/git.ts';
import { revertPaths } from '../../system/git/trees.ts';
import type { SuiteResult, TestRef } from '../../test-runners/types.ts';
import type { Commit } from './commits.ts';
import type { Stage, StageRunner } from './stages.ts';

export interface Replay {
  command: string;
  /** All but `red-green` are checked on the commit alone. */
  tests: {
    test: string;
    kind: 'red-green' | 'guard' | 'probe' | 'scenario' | 'in-source';
    /** Why a `red-green` test was not itself seen to fail. */
    limit?: 'exit-code-only' | 'cannot-start-on-parent';
  }[];
  /** Why the evidence does not hold. */
  findings: GateFinding[];
  waived: GateFinding[];
  notes: string[];
}

/** Checks that the named tests fail on the parent plus the commit's test files, and pass on the commit. */
export async function replayCommit(git: Git, runner: StageRunner, commit: Commit, claims: Claims): Promise<Replay> {
  const name = commit.id.slice(0, 7);
  const own: Stage = {
    label: name,
    tree: commit.tree,
    commit: commit.id,
    setup: claims.setup,
    apps: { earlierApps: claims.apps },
    test: claims.test,
  };
  const parent: Stage = { ...own, label: `${name}^`, tree: await git.treeOf(commit.parent), commit: commit.parent };
  const files = await readChange(git, parent.tree, commit.tree);
  const testFiles = await testFilesOf(files, testPrograms(claims.test));
  const { inTestFiles, inSource } = splitByLocation(
    claims.redGreen,
    files.filter((file) => !testFiles.includes(file)),
  );
  const required = [...claims.redGreen, ...claims.guards, ...claims.probes, ...claims.scenarios];

  const findings = await judgeSource(claims.isReplay ? [] : files, { mayHaveStubs: false, mayRemove: () => true });
  const { suite, flaky, ...green } = await runOnCommit(runner, { own, parent }, files, claims, required);
  findings.push(
    ...green.findings,
    ...(await judgeUnreportedTests(required, suite, (file) => readFile(git, commit, file))),
  );
  let onParent: SuiteResult = [];
  if (inTestFiles.length > 0 && claims.test.length > 0) {
    const tree = await revertPaths(
      git,
      parent.tree,
      commit.tree,
      (path) => !testFiles.some((file) => file.path === path),
    );
    await runner.enter({ ...parent, label: `${name}^ with its tests`, tree });
    const only = filesOfTests(inTestFiles);
    onParent = await runner.tests(claims.test, inTestFiles.every(({ file }) => file) ? only : undefined);
    findings.push(...judgeParentRun(inTestFiles, onParent, suite));
  }

  const { blocking, waived } = sortFindings(findings, claims.waivers);
  const as = (kind: Replay['tests'][number]['kind'], tests: TestRef[]) =>
    tests.flatMap((test) => labelsOf(test, suite)).map((test) => ({ test, kind }));
  const limitOf = (test: TestRef): Replay['tests'][number]['limit'] => {
    if (onParent.length > 0 && onParent.every(couldNotStart)) return 'cannot-start-on-parent';
    return findResults(suite, test).length === 0 ? 'exit-code-only' : undefined;
  };
  return {
    command: describeCommands(claims.test),
    tests: [
      ...inTestFiles.map((test) => ({ test: testLabel(test), kind: 'red-green' as const, limit: limitOf(test) })),
      ...as('in-source', inSource),
      ...as('guard', claims.guards),
      ...as('probe', claims.probes),
      ...as('scenario', claims.scenarios),
    ],
    findings: blocking,
    waived,
    notes: [
      ...(claims.isReplay ? ['It reverts or merges other commits, so only its tests were run.'] : []),
      ...weakEvidenceNotes(suite),
      ...flakyNotes(flaky),
    ],
  };
}

/** A trailer names a table of tests by the template in the source. People know its rows by the runner's names. */
function labelsOf(test: TestRef, suite: SuiteResult): string[] {
  const rows = findResults(suite, test).filter(({ name }) => name !== test.name);
  return (rows.length > 0 ? uniqueRefs(rows) : [test]).map(testLabel);
}

/**
 * Runs the whole suite on the commit. If anything fails, runs it on the parent too, to see whether it failed before.
 */
async function runOnCommit(
  runner: StageRunner,
  { own, parent }: Record<'own' | 'parent', Stage>,
  files: ChangedFile[],
  { test: commands }: Claims,
  required: TestRef[],
): Promise<{ suite: SuiteResult; findings: GateFinding[]; flaky: string[] }> {
  if (commands.length === 0) return { suite: [], findings: [], flaky: [] };
  const setup = await runner.enter(own);
  const now = await runner.tests(commands);
  const filesOfRed = files.map(({ path }) => path);
  const expected = { required, before: [], removedByRed: [], filesOfRed, mayFindNoTests: required.length === 0 };
  const { findings } = judgeGreen({ ...expected, now });
  if (!findings.some(({ certain }) => certain)) return { suite: now, findings, flaky: [] };

  await runner.enter(parent);
  const verdict = await judgeGreenTwice({ ...expected, before: await runner.tests(commands) }, now, async () => {
    await runner.enter(own);
    return runner.tests(commands);
  });
  const fails = verdict.findings.some(({ certain }) => certain);
  return { ...verdict, findings: [...(fails ? setup : []), ...verdict.findings] };
}

async function readFile(git: Git, { tree }: Commit, file: string): Promise<string | undefined> {
  return (await git.readObjects([`${tree}:${file}`]))[0]?.toString();
}
