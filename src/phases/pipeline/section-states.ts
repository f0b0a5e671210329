import { fingerprintOf } from '../../plan/difference.ts';
import { type Plan, sectionId, sectionNumber } from '../../plan/plan.ts';
import { update } from '../../system/update.ts';
import type { Pipeline, SectionState } from './state.ts';

/** Makes `plan` the run's plan. A landed section keeps its id and its commit, even if the plan no longer has it. */
export function usePlan({ session, data }: Pick<Pipeline, 'session' | 'data'>, plan: Plan): void {
  const isStarted = (section: SectionState) => hasLanded(section) || section.build !== undefined;
  const started = new Map(data.sections.filter(isStarted).map((section) => [section.name, section]));
  const taken = new Set([...started.values()].map(({ id }) => Number(sectionNumber(id))));

  // Tests written during the plan's review depend on the overview's interfaces, so a new overview discards them.
  if (data.baseTree === undefined && data.plan && session.attachments.get(data.plan).overview !== plan.overview)
    for (const section of started.values()) if (!hasLanded(section)) reopenSection({ session }, section);

  const planned = plan.sections.map((section, index): SectionState => {
    const { name } = section;
    const fingerprint = fingerprintOf(plan, section);
    const known = started.get(name);
    started.delete(name);
    if (known)
      return known.fingerprint === fingerprint ? known : applyChangedEntry({ session, data }, known, fingerprint);
    let number = index + 1;
    while (taken.has(number)) number += 1;
    taken.add(number);
    return { id: sectionId(number, name), name, fingerprint, status: 'pending', commit: null, reviewRounds: 0 };
  });
  const leftOver = [...started.values()].filter(hasLanded).map((section) => {
    const fingerprint = section.isRebuild ? (section.builtAs?.fingerprint ?? '') : section.fingerprint;
    return update(section, { fingerprint, ...SETTLED });
  });
  data.plan = session.attachments.put(plan);
  data.sections = [...leftOver, ...planned];
}

/** Marks a section to be built from the start, on top of its commit if it has one. */
export function reopenSection({ session }: Pick<Pipeline, 'session'>, section: SectionState): void {
  const reviewRounds = section.build?.review?.round ?? section.reviewRounds;
  const isRebuild = hasLanded(section) || undefined;
  update(section, { status: 'pending', isRebuild, reviewRounds, build: undefined });
  session.record.epoch += 1;
}

export function hasLanded({ status, isRebuild }: SectionState): boolean {
  return status === 'done' || isRebuild === true;
}

const SETTLED = {
  status: 'done',
  isRebuild: undefined,
  builtAs: undefined,
  build: undefined,
} as const;

/** For a section whose entry or requirements have changed. */
function applyChangedEntry(
  { session, data }: Pick<Pipeline, 'session' | 'data'>,
  section: SectionState,
  fingerprint: string,
) {
  if (section.status === 'done' && !data.plan) {
    // A plan made from scratch rewords every section, which is no reason to rebuild them all.
    const remedy = `Build it again with \`angry-ralph execute --rebuild ${section.name}\`.`;
    session.notice('warning', `${section.id} changed in the plan after it landed. ${remedy}`);
    return update(section, { fingerprint });
  }
  if (section.status === 'done' && data.plan) section.builtAs = { fingerprint: section.fingerprint, plan: data.plan };
  reopenSection({ session }, section);
  section.fingerprint = fingerprint;
  return section.builtAs?.fingerprint === fingerprint ? update(section, SETTLED) : section;
}
