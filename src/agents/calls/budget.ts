import type { UsageTotals } from '../../state/usage.ts';
import { Paused } from '../../system/errors.ts';
import { formatDuration } from '../../system/text.ts';

/** Ceilings for a whole run, across resumes. */
export interface Budget {
  maxCostUsd?: number;
  maxTokens?: number;
  maxDurationMs?: number;
  maxCalls?: number;
  /** The total spent, if several runs share the budget. */
  spent?(): Spent;
}

export interface Spent {
  usage: Pick<UsageTotals, 'input_tokens' | 'output_tokens' | 'cost_usd'>;
  activeMs: number;
  /** Charged calls, those in flight included. */
  calls: number;
}

/** Checked before a call starts: ending one halfway would throw away what it had cost. */
export function enforceBudget(budget: Budget, own: Spent): void {
  const { usage, activeMs, calls } = budget.spent?.() ?? own;
  const meters = [
    { flag: '--max-calls', spent: calls, limit: budget.maxCalls, show: String },
    { flag: '--max-tokens', spent: usage.input_tokens + usage.output_tokens, limit: budget.maxTokens, show: String },
    {
      flag: '--max-cost',
      spent: usage.cost_usd ?? 0,
      limit: budget.maxCostUsd,
      show: (usd: number) => `$${usd.toFixed(2)}`,
    },
    { flag: '--max-duration', spent: activeMs, limit: budget.maxDurationMs, show: formatDuration },
  ];
  for (const { flag, spent, limit, show } of meters) {
    if (limit === undefined || spent < limit) continue;
    throw new Paused(
      `Paused: the budget of ${flag} is used up (${show(spent)} of ${show(limit)}).`,
      `Go on with \`angry-ralph resume ${flag} <more>\`; \`${flag} none\` lifts it.`,
    );
  }
}
