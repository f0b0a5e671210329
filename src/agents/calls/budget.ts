import type { UsageTotals } from '../../state/usage.ts';
import { Paused } from '../../system/errors.ts';
import { formatDuration } from '../../system/text.ts';

/** Ceilings for a whole run, across resumes. */
export interface Budget {
  maxCostUsd?: number;
  maxTokens?: number;
  maxDurationMs?: number;
  maxCalls?: number;
}

interface Spent {
  usage: UsageTotals;
  activeMs: number;
  /** Charged calls, those in flight included. */
  calls: number;
}

/** Checked before a call starts: ending one halfway would throw away what it had cost. */
export function enforceBudget(budget: Budget, { usage, activeMs, calls }: Spent): void {
  const meters = [
    { flag: '--max-calls', spent: calls, most: budget.maxCalls, show: String },
    { flag: '--max-tokens', spent: usage.input_tokens + usage.output_tokens, most: budget.maxTokens, show: String },
    {
      flag: '--max-cost',
      spent: usage.cost_usd ?? 0,
      most: budget.maxCostUsd,
      show: (usd: number) => `$${usd.toFixed(2)}`,
    },
    { flag: '--max-duration', spent: activeMs, most: budget.maxDurationMs, show: formatDuration },
  ];
  for (const { flag, spent, most, show } of meters) {
    if (most === undefined || spent < most) continue;
    throw new Paused(
      `Paused: the budget of ${flag} is used up (${show(spent)} of ${show(most)}).`,
      `Go on with \`angry-ralph resume ${flag} <more>\`; \`${flag} none\` lifts it.`,
    );
  }
}
