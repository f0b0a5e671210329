import { bullets, fenced } from '../../system/markdown.ts';
import { oneLine, plural } from '../../system/text.ts';
import type { Pipeline } from './state.ts';

export const MAX_PLAN_TRIES = 3;

/** Logs that a reply failed the plan's checks, and returns the feedback for the next prompt. */
export function sendBack(
  { session, prompts }: Pipeline,
  what: 'plan' | 'revision',
  reply: unknown,
  faults: string[],
): string {
  session.notice(
    'info',
    `The ${what} is sent back with ${plural(faults.length, 'fault')}: ${oneLine(faults.join(' '), 300)}`,
  );
  return prompts.render('plan-faults', {
    faults: fenced(bullets(faults)),
    reply: fenced(JSON.stringify(reply), 'json'),
  });
}
