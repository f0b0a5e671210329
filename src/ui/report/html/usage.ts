import { describeUsage, type UsageSummary, type UsageTotals } from '../../../state/usage.ts';
import { USAGE_COLUMNS, usageCells, usageGroups } from '../format.ts';
import { html, type Markup, table } from './markup.ts';

const MAX_UNFOLDED_ROWS = 15;

export function renderUsage(usage: UsageSummary): Markup {
  const hasAllTokens = usage.calls_without_tokens === 0;
  const sizeOf = (totals: UsageTotals) => (hasAllTokens ? totals.input_tokens + totals.output_tokens : totals.calls);
  const isKnown = usageCells(usage).map((cell) => cell !== 'unknown');
  const known = (cells: string[]) => cells.filter((_, column) => isKnown[column]);
  const tables = usageGroups(usage).map(({ heading, rows }) => {
    const largest = Math.max(1, ...rows.map(([, totals]) => sizeOf(totals)));
    const cells = rows.map(([name, totals]) => [
      html`${name}<span class="bar" style="width:${((100 * sizeOf(totals)) / largest).toFixed(1)}%"></span>`,
      ...known(usageCells(totals)),
    ]);
    const drawn = table('usage', [heading, ...known(USAGE_COLUMNS)], cells);
    if (rows.length <= MAX_UNFOLDED_ROWS && heading !== 'Step') return drawn;
    return html`<details class="more"><summary>By ${heading.toLowerCase()}</summary>${drawn}</details>`;
  });
  return html`<p class="lead">${describeUsage(usage)}. Bars show ${hasAllTokens ? 'tokens' : 'calls'}.
    ${usage.cost_usd !== null && "A cost is the CLI's own estimate at API prices, which a subscription does not pay."}</p>
    <div class="card">${tables}</div>`;
}
