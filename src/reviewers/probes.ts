import { join, posix } from 'node:path';
import { changedFile } from '../gates/change.ts';
import { judgeNewTestFile } from '../gates/judge-source.ts';
import { judgeProbe, type ProbeVerdict } from '../gates/probe.ts';
import { isTestPath } from '../gates/source/file-kinds.ts';
import { compareTests } from '../gates/test-changes.ts';
import { testLabel } from '../gates/test-names.ts';
import type { AnySession } from '../state/session.ts';
import { editTree } from '../system/git/trees.ts';
import { dependencyFolderOf } from '../system/paths.ts';
import { trimMiddle } from '../system/text.ts';
import { exists, statOf } from '../system/workspace/file-backup.ts';
import { OWN_FOLDERS } from '../system/workspace/snapshots.ts';
import type { Workspace } from '../system/workspace/workspace.ts';
import type { SuiteResult, TestRef } from '../test-runners/types.ts';
import { addFinding, type Finding, findByTitle } from './findings.ts';
import type { Panel } from './panel.ts';

const MAX_PROBES_PER_REVIEW = 12;
const RUNNER_SETTINGS =
  /(^|\/)(conftest\.py|__init__\.py|[^/]*\.(config|setup)\.[^/]+|\.[^/]+)$|(^|\/)__(mocks|snapshots)__\//;

export interface Probe {
  reviewer: string;
  path: string;
  content: string;
  finding: string | null;
}

export interface ConfirmedProbe extends Probe {
  tests: TestRef[];
}

export interface ProbeLab {
  session: AnySession;
  workspace: Workspace;
  section?: string;
  /** Runs these test files on the workspace as it is. */
  runTests(only: string[]): Promise<SuiteResult>;
}

export interface JudgedProbe {
  probe: Probe;
  result: ProbeVerdict;
}

/** Runs each probe alone against the workspace's tree, so that a broken one cannot spoil another, and leaves none behind. */
export async function runProbes(lab: ProbeLab, panel: Panel): Promise<JudgedProbe[]> {
  const { workspace } = lab;
  const work = workspace.tree;
  const judged: JudgedProbe[] = [];
  for (const probe of listProbes(panel)) {
    const refusal = await refuse(probe, workspace);
    const result: ProbeVerdict = refusal ? { verdict: 'inconclusive', reason: refusal } : await runProbe(lab, probe);
    await workspace.show(work);
    judged.push({ probe, result });
    const { path, reviewer } = probe;
    const reason = result.verdict === 'inconclusive' ? result.reason : undefined;
    const finding = probe.finding ?? undefined;
    lab.session.emit({
      type: 'probe_judged',
      section: lab.section,
      path,
      reviewer,
      verdict: result.verdict,
      finding,
      reason,
    });
  }
  return judged;
}

/** A failing probe confirms its finding, or makes one. A passing one refutes it. Gives the probes that must be kept. */
export function applyProbes(findings: Finding[], panel: Panel, judged: readonly JudgedProbe[]): ConfirmedProbe[] {
  const claimOf = ({ finding }: Probe) => (finding ? findByTitle(findings, panel.reviews, finding) : undefined);
  const confirmed: ConfirmedProbe[] = [];
  for (const { probe, result } of judged) {
    if (result.verdict !== 'failed') continue;
    const title = probe.finding || `A reviewer's test fails: ${result.tests.map(testLabel).join('; ')}`;
    const unlisted = { severity: 'CRITICAL', title, detail: '', file: probe.path, line: null } as const;
    const finding = claimOf(probe) ?? addFinding(findings, unlisted, [probe.reviewer]);
    Object.assign(finding, { status: 'open', probe: { path: probe.path, message: trimMiddle(result.message, 1500) } });
    confirmed.push({ ...probe, tests: result.tests });
  }
  for (const { probe, result } of judged) {
    const finding = result.verdict === 'passed' ? claimOf(probe) : undefined;
    if (finding?.status === 'open' && !finding.probe) finding.status = 'refuted';
  }
  return confirmed;
}

/** Two reviewers may pick one name for different tests. */
function listProbes({ reviews }: Panel): Probe[] {
  const probes: Probe[] = [];
  for (const { reviewer, reply } of reviews) {
    for (const offered of reply.probes.slice(0, MAX_PROBES_PER_REVIEW)) {
      let path = posix.normalize(offered.path);
      const namesake = probes.find((other) => other.path === path);
      if (namesake?.content === offered.content && namesake.finding === offered.finding) continue;
      if (namesake) path = path.replace(/(_test)?\.[^/]+$/, (ending) => `_${probes.length + 1}${ending}`);
      probes.push({ ...offered, reviewer, path });
    }
  }
  return probes;
}

async function runProbe({ workspace, runTests }: ProbeLab, { path, content }: Probe): Promise<ProbeVerdict> {
  const { added: declared } = await compareTests([changedFile(path, undefined, content)]);
  await workspace.show(await editTree(workspace.git, workspace.tree, [{ path, content }]));
  const once = async () => judgeProbe({ file: path, declared, now: await runTests([path]) });
  const first = await once();
  if (first.verdict !== 'failed') return first;
  const second = await once();
  return second.verdict === 'failed'
    ? second
    : { verdict: 'inconclusive', reason: 'It failed once, and not when run again.' };
}

async function refuse({ path, content }: Probe, { root, git }: Workspace): Promise<string | undefined> {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  const leavesWorkspace = folders.some((folder) => statOf(join(root, folder))?.isDirectory() === false);
  if (/^\/|(^|\/)(\.\.|\.git)(\/|$)|[\\\p{Cc}]|(^|\/)-|[^/]{200}/iu.test(path) || leavesWorkspace) {
    return 'Its path is not inside the workspace.';
  }
  if (exists(join(root, path))) return 'A probe may only add a file, and this one exists.';
  if (!isTestPath(path) || RUNNER_SETTINGS.test(path) || dependencyFolderOf(path) || OWN_FOLDERS.covers(path)) {
    return 'A probe may only be a test file.';
  }
  const ignoring = { input: `${path}\0`, env: { GIT_LITERAL_PATHSPECS: '0' } };
  if (await git.textIfOk(['check-ignore', '-z', '--stdin'], ignoring)) return 'git ignores its path.';
  return (await judgeNewTestFile(path, content)).find(({ certain }) => certain)?.message;
}
