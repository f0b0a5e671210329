import { matchSection } from '../../phases/pipeline/state.ts';
import { type FoundRun, listRuns } from '../../state/runs.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import type { Location } from '../../system/git/locate.ts';
import { didYouMean } from '../../system/suggest.ts';
import { describeCall, listCalls, logCall } from '../../ui/call-log.ts';
import type { TracedCall } from '../../ui/calls.ts';
import { printResult } from '../../ui/result.ts';
import { chooseRun } from '../chosen-run.ts';
import { type CommandInput, type Options, resolveLocation } from '../input.ts';
import { findRunOfBranch } from '../run-of-branch.ts';

export default async function log({ args: [wanted], options }: CommandInput): Promise<number> {
  const { location } = resolveLocation(options);
  const run = await runToShow(location, options, wanted);
  const all = listCalls(location.root, run);
  const isFull = wanted !== undefined || options.full === true;
  const calls = [];
  for (const call of wanted === undefined ? all : select(all, run, wanted))
    calls.push(await logCall(location.root, run, call, isFull));

  const text = [...calls.map(describeCall), ...(isFull ? [] : ['', ...hints(location, run)])].join('\n');
  const flat = calls.map(({ whole, ...call }) => ({ ...call, ...whole }));
  printResult(options, { run: run.record.id, calls: flat }, calls.length > 0 ? text : 'No call has been made yet.');
  return EXIT.done;
}

async function runToShow(location: Location, options: Options, wanted?: string): Promise<FoundRun> {
  if (options.kind || options.run) return chooseRun(location, options);
  const runs = listRuns(location);
  // Other commands show an undo as part of the pipeline, but its calls are its own.
  const undo = runs.slice(0, 1).find(({ record }) => record.kind === 'undo' && record.usage.calls > 0);
  const run = (await findRunOfBranch(location)) ?? undo ?? chooseRun(location, options);
  if (wanted === undefined) return run;
  return [run, ...runs].find((found) => matchSection(sectionsOf(found), wanted)) ?? run;
}

function hints(location: Location, { record: shown }: FoundRun): string[] {
  const isLater = ({ record }: FoundRun) => record.startedAt > shown.startedAt && record.usage.calls > 0;
  return [
    '`angry-ralph log <section, step or call>` shows the prompts, actions and replies.',
    ...listRuns(location)
      .filter(isLater)
      .map(
        ({ record: { kind } }) =>
          `These are the ${shown.kind} run's calls. For the later ${kind} run, add --kind ${kind}.`,
      ),
  ];
}

/** By a section's id, name or number; else by a step, or by a call's name. */
function select(calls: readonly TracedCall[], run: FoundRun, wanted: string): TracedCall[] {
  const sections = sectionsOf(run, calls);
  const found = matchSection(sections, wanted);
  if (found) return calls.filter(({ section }) => section === found.id);
  const matching = calls.filter(({ step, call }) => step === wanted || call === wanted);
  if (matching.length > 0) return matching;
  if (calls.length === 0) throw new UsageError('This run has called no agent yet.', 'See `angry-ralph status`.');
  const known = new Set([...sections.map(({ name }) => name), ...calls.map(({ step }) => step)]);
  throw new UsageError(`This run has no section, step or call "${wanted}".`, didYouMean(wanted, [...known]));
}

function sectionsOf({ record }: FoundRun, calls: readonly TracedCall[] = []) {
  const ids = [...record.progress.sections.map(({ id }) => id), ...calls.flatMap(({ section }) => section ?? [])];
  return ids.map((id) => ({ id, name: id.replace(/^section-\d+-/, '') }));
}
