import { posix } from 'node:path';
import type { ProbeVerdict } from '../gates/results/probe.ts';
import { testLabel } from '../gates/results/test-names.ts';
import type { Emit } from '../state/events.ts';
import { trimMiddle } from '../system/text.ts';
import { update } from '../system/update.ts';
import type { TestRef } from '../test-runners/types.ts';
import { addFinding, type Finding } from './findings.ts';
import type { ReviewState } from './loop.ts';
import { digestOf, findByTitle } from './merge.ts';
import type { Panel } from './panel.ts';
import { freePath, inconclusive, type TestFile, type TestRunner, tryTestFile } from './try-test-file.ts';

const MAX_PROBES_PER_REVIEW = 12;
const MAX_MESSAGE_LENGTH = 1500;

interface Probe extends TestFile {
  reviewer: string;
  /** The title of the finding that it is to prove. */
  finding: string | null;
}

interface JudgedProbe {
  probe: Probe;
  result: ProbeVerdict;
}

/** A probe that failed, and so belongs to the suite from now on. */
export interface KeptProbe {
  path: string;
  reviewer: string;
  /** The id of the finding that it confirms. */
  finding: string;
  tests: TestRef[];
}

/** Runs the round's new probes, and removes their files again. */
export async function runProbes(runner: TestRunner, emit: Emit, review: ReviewState) {
  const findings = structuredClone(review.findings);
  if (!review.panel) return { findings, kept: [], files: [] };
  const judged = await judgeProbes(runner, emit, review.panel, findings);
  return { findings, kept: applyProbes(findings, review.panel, judged), files: failingFiles(judged) };
}

async function judgeProbes(runner: TestRunner, emit: Emit, panel: Panel, findings: readonly Finding[]) {
  const settled = findings.flatMap(({ provenBy = [] }) => provenBy);
  const judged: JudgedProbe[] = [];
  for (const { reviewer, reply } of panel.reviews) {
    for (const [index, offered] of reply.probes.filter((probe) => !settled.includes(digestOf(probe))).entries()) {
      const wanted = posix.normalize(offered.path);
      const kept = failingFiles(judged);
      const duplicate = judged.find(({ probe }) => probe.path === wanted && probe.content === offered.content);
      const probe = { ...offered, reviewer, path: duplicate ? wanted : freePath(wanted, kept) };
      const result =
        index >= MAX_PROBES_PER_REVIEW
          ? inconclusive(`Only ${MAX_PROBES_PER_REVIEW} probes of a review are run.`)
          : (duplicate?.result ?? (await tryTestFile(runner, probe, kept)));
      judged.push({ probe, result });
      emit({
        type: 'probe_judged',
        section: runner.section,
        path: probe.path,
        reviewer,
        verdict: result.verdict,
        finding: probe.finding ?? undefined,
        reason: result.verdict === 'inconclusive' ? result.reason : undefined,
      });
    }
  }
  return judged;
}

function failingFiles(judged: readonly JudgedProbe[]): TestFile[] {
  const failing = judged.filter(({ result }) => result.verdict === 'failed');
  return [...new Map(failing.map(({ probe: { path, content } }) => [path, { path, content }])).values()];
}

/** A failing probe confirms its finding, or makes one. A passing one refutes it, unless another has failed. */
function applyProbes(findings: Finding[], panel: Panel, judged: readonly JudgedProbe[]): KeptProbe[] {
  const claimOf = ({ finding }: Probe) => (finding ? findByTitle(findings, panel.reviews, finding) : undefined);
  const kept: KeptProbe[] = [];
  for (const { probe, result } of judged) {
    if (result.verdict !== 'failed') continue;
    const { path, reviewer } = probe;
    const duplicate = findings.find(({ provenBy }) => provenBy?.includes(digestOf(probe)));
    const title = probe.finding || `A reviewer's test fails: ${result.tests.map(testLabel).join('; ')}`;
    const unlisted = { severity: 'CRITICAL', title, detail: '', file: path, line: null } as const;
    const finding = claimOf(probe) ?? duplicate ?? addFinding(findings, unlisted);
    finding.sources = [...new Set([...finding.sources, reviewer])];
    if (finding === duplicate) continue;
    const earlier = finding.status === 'open' ? finding.probe : undefined;
    const message = [earlier?.message, trimMiddle(result.message, MAX_MESSAGE_LENGTH)].filter(Boolean).join('\n');
    const provenBy = [...(finding.provenBy ?? []), digestOf(probe)];
    update(finding, { status: 'open', probe: { path: earlier?.path ?? path, message }, provenBy });
    kept.push({ path, reviewer, finding: finding.id, tests: result.tests });
  }
  for (const { probe, result } of judged) {
    const finding = result.verdict === 'passed' ? claimOf(probe) : undefined;
    if (finding?.status === 'open' && !finding.probe) finding.status = 'refuted';
  }
  return kept;
}
