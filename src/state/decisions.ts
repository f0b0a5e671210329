import { bullets } from '../system/markdown.ts';
import type { Decision } from './record.ts';

/** Questions with their answers, for prompts and documents alike. */
export function renderDecisions(decisions: readonly Decision[]): string {
  return bullets(
    decisions.map(
      ({ question, answer, assumed }) => `${question}\n${assumed ? 'Assumed' : 'The user answered'}: ${answer}`,
    ),
  );
}
