import { plural } from '../system/text.ts';

export interface UsageTotals {
  calls: number;
  input_tokens: number;
  output_tokens: number;
  /** The sum of the CLIs' own estimates. Null if no call reported a cost. */
  cost_usd: number | null;
  calls_without_cost: number;
  calls_without_tokens: number;
}

export interface UsageSummary extends UsageTotals {
  by_step: Record<string, UsageTotals>;
  by_section: Record<string, UsageTotals>;
  by_agent: Record<string, UsageTotals>;
}

interface CountedCall {
  step: string;
  agent: string;
  section?: string;
}

interface Reported {
  inputTokens: number;
  outputTokens: number;
  costUsd: number | null;
}

export function noUsage(): UsageSummary {
  return { ...noTotals(), by_step: {}, by_section: {}, by_agent: {} };
}

export function addUsage(summary: UsageSummary, { step, agent, section }: CountedCall, reported?: Reported): void {
  const totalsIn = (group: Record<string, UsageTotals>, name: string) => {
    if (!Object.hasOwn(group, name)) group[name] = noTotals();
    return group[name] as UsageTotals;
  };
  const affected = [summary, totalsIn(summary.by_step, step), totalsIn(summary.by_agent, agent)];
  if (section) affected.push(totalsIn(summary.by_section, section));
  for (const totals of affected) {
    totals.calls += 1;
    totals.input_tokens += reported?.inputTokens ?? 0;
    totals.output_tokens += reported?.outputTokens ?? 0;
    if (!reported) totals.calls_without_tokens += 1;
    if (typeof reported?.costUsd === 'number') totals.cost_usd = (totals.cost_usd ?? 0) + reported.costUsd;
    else totals.calls_without_cost += 1;
  }
}

export function sumUsage(summaries: readonly UsageSummary[]): UsageSummary {
  const sumGroups = (group: 'by_step' | 'by_section' | 'by_agent') => {
    const sums = new Map<string, UsageTotals>();
    for (const [name, totals] of summaries.flatMap((summary) => Object.entries(summary[group])))
      sums.set(name, addTotals(sums.get(name) ?? noTotals(), totals));
    return Object.fromEntries(sums);
  };
  const groups = {
    by_step: sumGroups('by_step'),
    by_section: sumGroups('by_section'),
    by_agent: sumGroups('by_agent'),
  };
  return { ...summaries.reduce(addTotals, noTotals()), ...groups };
}

function addTotals(a: UsageTotals, b: UsageTotals): UsageTotals {
  return {
    calls: a.calls + b.calls,
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: a.cost_usd === null ? b.cost_usd : a.cost_usd + (b.cost_usd ?? 0),
    calls_without_cost: a.calls_without_cost + b.calls_without_cost,
    calls_without_tokens: a.calls_without_tokens + b.calls_without_tokens,
  };
}

export function describeUsage(usage: UsageTotals): string {
  if (usage.calls === 0) return 'no calls';
  const unknownFor = (calls: number) => (calls > 0 ? ` (unknown for ${plural(calls, 'call')})` : '');
  // Not toLocaleString, whose first call loads locale data and slows `status` noticeably.
  const count = (tokens: number) => String(tokens).replace(/\B(?=(\d{3})+$)/g, ',');
  const tokens =
    usage.calls_without_tokens === usage.calls
      ? 'tokens unknown'
      : `${count(usage.input_tokens)} tokens in, ${count(usage.output_tokens)} out${unknownFor(usage.calls_without_tokens)}`;
  const cost =
    usage.cost_usd === null
      ? 'cost unknown'
      : `estimated cost $${usage.cost_usd.toFixed(2)}${unknownFor(usage.calls_without_cost)}`;
  return `${plural(usage.calls, 'call')}, ${tokens}, ${cost}`;
}

function noTotals(): UsageTotals {
  return {
    calls: 0,
    input_tokens: 0,
    output_tokens: 0,
    cost_usd: null,
    calls_without_cost: 0,
    calls_without_tokens: 0,
  };
}
