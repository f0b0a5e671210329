import { posix } from 'node:path';
import type { ReplyOf } from '../agents/replies/index.ts';
import { changedFile } from '../gates/change.ts';
import { compareTests } from '../gates/frozen/test-changes.ts';
import { testLabel, uniqueRefs } from '../gates/results/test-names.ts';
import type { Emit } from '../state/events.ts';
import { EXAMINER } from '../state/events.ts';
import { trimMiddle } from '../system/text.ts';
import { update } from '../system/update.ts';
import type { TestRef } from '../test-runners/types.ts';
import { addFinding, type Finding } from './findings.ts';
import { digestOf } from './merge.ts';
import type { KeptProbe } from './probes.ts';
import { freePath, inconclusive, type TestFile, type TestRunner, type Trial, tryTestFile } from './try-test-file.ts';

const MAX_SCENARIOS = 40;
const MAX_MESSAGE_LENGTH = 3000;

/** A black-box test file, written from the spec by a model that has not seen the code. */
export type Scenario = ReplyOf<'examine'>['scenarios'][number];

export interface TriedScenario {
  path: string;
  requirements: string[];
  /** As the source declares them. A runner's names may differ from run to run, so these are the ones required. */
  tests: TestRef[];
  /** As the runner named them, for people to read. */
  cases?: TestRef[];
  /** The result on the first finished work. A scenario that failed is treated as a probe from then on. */
  verdict: 'passed' | 'failed' | 'inconclusive';
  reason?: string;
}

/** Tries each scenario as a probe. Unlike a probe, one that passes is kept too. */
export async function runScenarios(
  runner: TestRunner & { served: string[] },
  emit: Emit,
  scenarios: readonly Scenario[],
  earlier: readonly Finding[],
) {
  const { git, tree } = runner.workspace;
  const taken = (await git.listFiles(tree)).map((path) => ({ path, content: '' }));
  const findings = [...earlier];
  const tried: TriedScenario[] = [];
  const kept: KeptProbe[] = [];
  const files: Record<'passed' | 'failed', TestFile[]> = { passed: [], failed: [] };
  for (const [index, { content, requirements, ...offered }] of scenarios.entries()) {
    const file = { path: freePath(posix.normalize(offered.path), taken), content };
    const { path } = file;
    taken.push(file);
    runner.served.push(path);
    const result: Trial =
      index < MAX_SCENARIOS
        ? await tryTestFile(runner, file, files.failed)
        : inconclusive(`Only ${MAX_SCENARIOS} files are run.`);
    const reason = result.verdict === 'inconclusive' ? result.reason : undefined;
    emit({ type: 'probe_judged', section: runner.section, path, reviewer: EXAMINER, verdict: result.verdict, reason });
    const { added } = await compareTests([changedFile(path, undefined, content)]);
    tried.push({ path, requirements, tests: uniqueRefs(added), cases: result.cases, verdict: result.verdict, reason });
    if (result.verdict !== 'inconclusive') files[result.verdict].push(file);
    if (result.verdict !== 'failed') continue;

    const title = `A scenario fails: ${result.tests.map(testLabel).join('; ')}`;
    // A WARNING with a failing test blocks. If a judge drops the test, only a reviewer can make it CRITICAL.
    const finding = addFinding(findings, {
      severity: 'WARNING',
      title,
      detail: 'It was written from the spec, without sight of the code.',
      file: path,
      line: null,
    });
    const probe = { path, message: trimMiddle(result.message, MAX_MESSAGE_LENGTH) };
    update(finding, { sources: [EXAMINER], probe, provenBy: [digestOf(file)] });
    kept.push({ path, reviewer: EXAMINER, finding: finding.id, tests: result.tests });
  }
  return { findings, tried, kept, files };
}

/** The scenarios that are part of the work, and so pass once it is accepted. */
export function validScenarios(tried: readonly TriedScenario[] = [], probes: readonly KeptProbe[]): TriedScenario[] {
  return tried.filter(({ path, verdict }) => verdict === 'passed' || probes.some((probe) => probe.path === path));
}
