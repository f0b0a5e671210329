import { byLongestChain, nextToStart, shareOfSerialTime } from '../../../plan/schedule.ts';
import { isOutdated } from '../amend/changes.ts';
import { type Pipeline, planOf, type SectionState } from '../state.ts';

const SUGGESTED_JOBS = [2, 3, 4];
const MIN_SAVING = 0.1;

/**
 * Starts each section as soon as its dependencies have landed and a slot is free. After an error no new section starts,
 * the running ones finish, and the first error is thrown. An edit to the spec or the plan drains the queue too.
 */
export async function runSectionQueue(
  pipeline: Pipeline,
  attempt: (section: SectionState, slot: number) => Promise<void>,
): Promise<'outdated' | undefined> {
  const jobs = sectionsAtOnce(pipeline);
  const running = new Map<string, { slot: number; ended: Promise<unknown> }>();
  const errors: unknown[] = [];
  let isDraining = false;
  for (;;) {
    const section =
      errors.length === 0 && !isDraining && running.size < jobs && findNext(pipeline, new Set(running.keys()));
    if (section) {
      const taken = new Set([...running.values()].map(({ slot }) => slot));
      const free = Array.from({ length: jobs }, (_, index) => index + 1).filter((slot) => !taken.has(slot));
      const slot = free.find((candidate) => candidate === section.slot) ?? (free[0] as number);
      const ended = attempt(section, slot)
        .catch((error) => errors.push(error))
        .finally(() => running.delete(section.name));
      running.set(section.name, { slot, ended });
    } else if (running.size > 0) {
      await Promise.race([...running.values()].map(({ ended }) => ended));
      isDraining ||= await isOutdated(pipeline).catch((error) => {
        errors.push(error);
        return true;
      });
    } else if (errors.length > 0) throw errors[0];
    else return isDraining ? 'outdated' : undefined;
  }
}

/** Once the plan is known, reports how much time parallel jobs would save. */
export function reportParallelSaving(pipeline: Pipeline): void {
  const { session, settings } = pipeline;
  if (settings.remote) return;
  const { sections } = planOf(pipeline);
  const options = settings.jobs > 1 ? [settings.jobs] : SUGGESTED_JOBS;
  const savings = options.map((jobs) => ({ jobs, saving: 1 - shareOfSerialTime(sections, jobs) }));
  const { jobs, saving } = savings.reduce((best, other) => (other.saving > best.saving ? other : best));
  const text = `--jobs ${jobs} ${settings.jobs > 1 ? 'should' : 'would'} save about ${Math.round(saving * 100)}% of the building time`;
  const noGain = `--jobs ${jobs} saves nothing here: no two sections of this plan can be built at once`;
  if (settings.jobs > 1) session.notice('info', `${saving > 0 ? text : noGain}.`);
  else if (saving >= MIN_SAVING) session.notice('info', `${text}, if two runs of the tests can go side by side.`);
}

/** Interrupted sections come first. With one job, the rest follow the plan's order. */
function findNext(pipeline: Pipeline, running: ReadonlySet<string>): SectionState | undefined {
  const { sections } = pipeline.data;
  const namesOf = (...statuses: string[]) =>
    new Set(sections.filter(({ status }) => statuses.includes(status)).map(({ name }) => name));
  const planned = planOf(pipeline).sections;
  const interrupted = namesOf('running');
  const ordered = (sectionsAtOnce(pipeline) > 1 ? byLongestChain(planned) : planned).toSorted(
    (a, b) => Number(interrupted.has(b.name)) - Number(interrupted.has(a.name)),
  );
  const next = nextToStart(ordered, {
    landed: namesOf('done'),
    abandoned: namesOf('failed', 'blocked', 'skipped'),
    running,
  });
  return sections.find(({ name }) => name === next?.name);
}

function sectionsAtOnce({ settings }: Pipeline): number {
  return settings.remote?.sections ?? settings.jobs;
}
