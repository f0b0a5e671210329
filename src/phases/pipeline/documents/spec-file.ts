import { markAssumptions } from '../../../plan/assumptions.ts';
import type { Requirement } from '../../../plan/plan.ts';
import { fillDocument } from '../../../system/markdown.ts';
import { type Pipeline, specOf } from '../state.ts';
import { itemsOf } from './stored-spec.ts';

const SPEC_FILE = '.planning/angry-ralph-spec.md';

/** The spec as the agents get it. `notes` are the planner's. */
export function saveSpec(pipeline: Pipeline, notes = ''): void {
  const { session, data } = pipeline;
  const text = fillDocument('spec', { source: data.specFile, spec: specOf(pipeline), notes });
  session.writeDocument(SPEC_FILE, text);
}

/** Marks the requirements that neither the spec nor the user's answers support. */
export function withAssumptionsMarked<T extends { requirements: Requirement[] }>(pipeline: Pipeline, reply: T) {
  const answers = pipeline.session.record.decisions.flatMap(({ assumed, answer }) => (assumed ? [] : answer));
  const words = [specOf(pipeline), ...answers].join('\n');
  return { ...reply, requirements: markAssumptions(reply.requirements, words, itemsOf(pipeline)) };
}
