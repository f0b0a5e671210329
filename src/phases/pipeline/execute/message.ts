import type { BuildState } from '../../../build/state.ts';
import type { Job } from '../../../build/types.ts';
import { writeBody } from '../../../land/body.ts';
import { sectionSubject } from '../../../land/subject.ts';
import type { Section } from '../../../plan/plan.ts';
import type { Message } from '../../../runs/landing.ts';
import { bullets } from '../../../system/markdown.ts';
import { listed, oneLine } from '../../../system/text.ts';
import { type Pipeline, planOf, type SectionState } from '../state.ts';

/** The commit message of a section: the builder's summary says what changed, and the plan says why. */
export function describeSection(
  pipeline: Pipeline,
  state: SectionState,
  job: Job,
  { summary, isChore }: BuildState,
): Message {
  const plan = planOf(pipeline);
  const section = plan.sections.find(({ name }) => name === state.name) as Section;
  const asked = plan.requirements
    .filter(({ id }) => section.requirements.includes(id))
    .map(({ id, text }) => `${id}: ${oneLine(text, 200)}`);
  const why = asked.length > 0 ? `This is for these requirements:\n${bullets(asked)}` : summary && section.scope;
  return {
    subject: sectionSubject(pipeline.settings, state.id, isChore ? { ...section, kind: 'chore' } : section),
    body: writeBody(summary || section.scope, whyRebuilt(state, job), why),
  };
}

function whyRebuilt({ isRebuild, builtAs, wasTakenOut }: SectionState, { changedContracts = [] }: Job) {
  if (!isRebuild) return wasTakenOut && 'Built again, since its earlier commit was taken off the branch.';
  if (!builtAs) return 'Built again, as was asked with `execute --rebuild`.';
  const changed = changedContracts.length > 0 ? ` These contracts differ: ${listed(changedContracts)}.` : '';
  return `Built again, since its part of the spec or the plan changed.${changed}`;
}
