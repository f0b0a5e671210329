import type { UsageSummary, UsageTotals } from '../../state/usage.ts';
import { formatDuration } from '../../system/text.ts';
import type { Rejection, RunFacts } from './model.ts';

/** The words and numbers that the page and the Markdown have in common. */

export const USAGE_COLUMNS = ['Calls', 'Tokens in', 'Tokens out', 'Est. cost'];

/** In UTC, since a report is read in other places than it is written. */
export function formatTime(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;
}

/** With tenths where whole seconds would say nothing. */
export function formatSpan(ms: number): string {
  return ms < 9950 ? `${Number((ms / 1000).toFixed(1))}s` : formatDuration(ms);
}

export function describeRun({ kind, state, branch, startedAt, activeMs, tier, reviewers }: RunFacts): string[] {
  return [
    `${kind} run, ${state}`,
    branch ? `on ${branch}` : '',
    `started ${formatTime(startedAt)}`,
    formatDuration(activeMs),
    tier ? `${tier} review${reviewers.length > 0 ? ` by ${reviewers.join(', ')}` : ''}` : '',
  ].filter(Boolean);
}

export function describeAttempt({ step, agent, attempt }: Rejection): string {
  return agent ? `${step}, try ${attempt}, by ${agent}` : `${step}, judged again`;
}

export function usageGroups(usage: UsageSummary): { heading: string; rows: [string, UsageTotals][] }[] {
  const groups = { Agent: usage.by_agent, Section: usage.by_section, Step: usage.by_step };
  return Object.entries(groups)
    .map(([heading, totals]) => ({ heading, rows: Object.entries(totals) }))
    .filter(({ rows }) => rows.length > 0);
}

/** Usage that was not reported is unknown, never zero. A sum that lacks some calls is shown as a lower bound. */
export function usageCells(usage: UsageTotals): string[] {
  const partial = (text: string, missing: number) =>
    missing === usage.calls ? 'unknown' : `${missing > 0 ? '≥ ' : ''}${text}`;
  const tokens = (count: number) => partial(count.toLocaleString('en-US'), usage.calls_without_tokens);
  const cost = partial(`$${(usage.cost_usd ?? 0).toFixed(2)}`, usage.calls_without_cost);
  return [String(usage.calls), tokens(usage.input_tokens), tokens(usage.output_tokens), cost];
}
