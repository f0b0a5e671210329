import type { GateFinding } from '../../gates/finding.ts';
import { judgeBaseline } from '../../gates/results/baseline.ts';
import { testLabel } from '../../gates/results/test-names.ts';
import { isTestPath } from '../../gates/source/file-kinds.ts';
import type { Run } from '../../runs/run.ts';
import { isManifest } from '../../system/paths.ts';
import { listed, plural } from '../../system/text.ts';
import type { Incident } from '../../system/workspace/incident.ts';
import { INCLUDE_FILE } from '../../system/worktrees/provisions.ts';
import { detectSetupCommand } from '../../test-runners/detect.ts';
import type { SuiteResult, TestCommand, TestRef } from '../../test-runners/types.ts';
import { unusableBaseline } from './messages.ts';
import { longestMs } from './shell.ts';

/** What running everything showed about one tree. */
export interface Evidence {
  suite: SuiteResult;
  failingChecks: string[];
}

interface Bench {
  commands: TestCommand[];
  setup: string | undefined;
  incidents: Incident[];
  install(): Promise<GateFinding[]>;
  tests(): Promise<SuiteResult>;
  checks(): Promise<Map<string, GateFinding>>;
  noticeWeakEvidence(suite: SuiteResult): void;
}

/** Runs everything on HEAD, and says what fails already. Throws where a grown project's tests are unusable. */
export async function measureBaseline(
  run: Run,
  bench: Bench,
  state: { detected?: TestCommand[]; baselineMs?: number },
  owed: readonly TestRef[],
): Promise<Evidence> {
  const { session, workspace, settings } = run;
  const files = [...(await workspace.git.listFiles(workspace.headTree)), ...workspace.userPaths];
  const isGrown =
    Boolean(state.detected?.length) || files.some((path) => isTestPath(path) && !/\.(md|txt)$/.test(path));
  const hasProject = isGrown || files.some((path) => !/\.(md|txt|ya?ml)$|^(LICENSE|\.git\w+)$/.test(path));
  if (!hasProject || bench.commands.length === 0) return { suite: [], failingChecks: settings.checks };

  const [failedSetup] = isGrown || files.some(isManifest) ? await bench.install() : [];
  const suite = await bench.tests();
  const { failed, skipped, obstacle = failedSetup?.message } = judgeBaseline(suite);
  const labels = new Set(owed.map(testLabel));
  const holdsOwed = suite.some(({ tests }) =>
    tests.some((test) => test.status === 'failed' && labels.has(testLabel(test))),
  );
  if (obstacle && isGrown && !holdsOwed && !settings.allowFailingBaseline) {
    const hint = run.worktree
      ? ` They ran in a worktree: list the ignored files that they need in ${INCLUDE_FILE}.`
      : '';
    throw unusableBaseline(obstacle + hint, suite, bench.setup ? undefined : detectSetupCommand(workspace.root));
  }
  const failingChecks = [...(await bench.checks()).keys()];
  bench.incidents.length = 0;
  state.baselineMs = longestMs(suite);
  if (obstacle && !isGrown) return { suite: [], failingChecks };

  const known = [
    failed && `${plural(failed, 'test')} failing`,
    skipped && `${plural(skipped, 'test')} skipped`,
    ...failingChecks.map((check) => `\`${check}\` failing`),
  ];
  if (known.some(Boolean))
    session.notice(
      'warning',
      `Already so before any change, and not blamed on the agent: ${listed(known.filter(Boolean).map(String))}.`,
      'evidence',
    );
  bench.noticeWeakEvidence(suite);
  return { suite, failingChecks };
}
