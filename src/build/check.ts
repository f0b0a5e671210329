import { judgeIncidents } from '../gates/hygiene/incidents.ts';
import { languageOf } from '../gates/source/parse.ts';
import { revertPaths } from '../system/git/trees.ts';
import { namesDependencies } from '../system/paths.ts';
import { listed } from '../system/text.ts';
import { describeIncident } from '../workspace/incident.ts';
import { checkGreen } from './check-green.ts';
import { checkMerge } from './check-merge.ts';
import { checkRed } from './check-red.ts';
import { baselineOf, type Evidence } from './commands/baseline.ts';
import { Findings } from './findings.ts';
import type { BuildState, Stage } from './state.ts';
import type { Context, Observation } from './types.ts';

const CHECKS = { red: checkRed, green: checkGreen, repair: checkGreen, merge: checkMerge };

/** Runs a step's gates on the workspace's tree. */
export async function check(
  context: Context,
  state: BuildState,
  stage: Stage & { kind: 'check' },
): Promise<Observation> {
  const { step, incidents } = stage;
  const baseline = await baselineFor(context, state);
  await leaveOutTestOutput(context, state, baseline);
  const findings = new Findings(context);
  findings.add(judgeIncidents(incidents));
  findings.notes.push(
    ...incidents
      .filter(({ kind }) => kind === 'ignored-files')
      .map(({ kind, paths }) => describeIncident('You', { kind, paths })),
  );
  const seen = await CHECKS[step](context, state, baseline, findings);
  const blocking = seen.kind === 'refused' ? seen.findings : [];
  context.emit({
    type: 'gates_judged',
    step: stage.isForScenarios ? 'scenarios' : step,
    section: context.job.section,
    accepted: seen.kind !== 'refused',
    findings: blocking,
  });
  return seen;
}

export function baselineFor(
  { commands, evidence, allowFailingBaseline }: Context,
  { red }: BuildState,
): Promise<Evidence> {
  return baselineOf(commands, evidence, { mayFail: allowFailingBaseline, redTests: red });
}

/**
 * Reverts files that the existing tests write on every run. Code and Markdown stay, since a formatter may write those.
 */
async function leaveOutTestOutput({ workspace, job, emit }: Context, { base }: BuildState, { testOutput }: Evidence) {
  const isWork = (path: string) =>
    job.files.includes(path) || namesDependencies(path) || languageOf(path) || path.endsWith('.md');
  const changed = testOutput.length > 0 ? await workspace.git.changedPaths(base, workspace.tree) : [];
  const paths = changed.filter((path) => testOutput.includes(path) && !isWork(path));
  if (paths.length === 0) return;
  await workspace.restore(await revertPaths(workspace.git, base, workspace.tree, (path) => paths.includes(path)));
  const text = `Left out of ${job.label}, since the project's tests write them on every run: ${listed(paths)}.`;
  emit({ type: 'notice', level: 'info', text, about: 'set-aside' });
}
