import { formatSpan } from '../format.ts';
import type { Span, Timeline } from '../model.ts';
import { html, type Markup, table } from './markup.ts';

const ROW_HEIGHT = 26;
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const FAMILIES = {
  plan: 'planning',
  red: 'writing tests',
  green: 'writing code',
  review: 'review',
  repair: 'repair',
  program: 'tests and checks',
  wait: 'waiting',
};

/** One lane per agent. Positions are percentages, so the drawing fits any width and its text keeps its size. */
export function renderTimeline({ spans, totalMs, resumedAtMs }: Timeline): Markup {
  const percent = (ms: number) => `${((100 * ms) / (totalMs || 1)).toFixed(3)}%`;
  const stops = resumedAtMs.map((ms) => html`<line x1="${percent(ms)}" x2="${percent(ms)}" y2="100%"/>`);
  const agents = [...new Set(spans.map(({ agent }) => agent))].sort((a, b) => Number(!a) - Number(!b));
  const lanes = agents.map((agent) => {
    const stacked = stack(spans.filter((span) => span.agent === agent));
    const height = ROW_HEIGHT * stacked.reduce((limit, { row }) => Math.max(limit, row + 1), 1);
    const bars = stacked.map(({ span, row }) => {
      const x = percent(span.startMs);
      const y = row * ROW_HEIGHT;
      return html`<g class="${familyOf(span)}"><title>${describe(span)}</title>
        <rect x="${x}" y="${y + 5}" width="${percent(span.durationMs)}" height="16" rx="2"/>
        ${span.hasFailed && html`<circle class="failed" cx="${percent(span.startMs + span.durationMs / 2)}" cy="${y + 5}" r="4"/>`}</g>`;
    });
    const name = agent ?? 'angry-ralph';
    return html`<span class="lane">${name}</span>
      <svg height="${height}" role="img" aria-label="When ${name} was at work">${stops}${bars}</svg>`;
  });
  const legend = Object.entries(FAMILIES)
    .filter(([family]) => spans.some((span) => familyOf(span) === family))
    .map(([family, name]) => html`<li class="${family}">${name}</li>`);
  const calls = spans
    .filter(({ agent }) => agent)
    .map(({ startMs, step, section, agent, durationMs, result }) => [
      formatSpan(startMs),
      step,
      section,
      agent,
      formatSpan(durationMs),
      result,
    ]);
  return html`<div class="card">
    <div class="lanes">${lanes}<span></span><p class="axis">${TICKS.map((tick) => html`<span>${formatSpan(tick * totalMs)}</span>`)}</p></div>
    <ul class="legend">${legend}
      ${spans.some(({ hasFailed }) => hasFailed) && html`<li class="failed">refused or failed</li>`}
      ${stops.length > 0 && html`<li class="stop">started again</li>`}</ul>
    <details class="more"><summary>Every call</summary>${table('calls', ['At', 'Step', 'Section', 'Agent', 'Took', 'Result'], calls)}</details>
  </div>`;
}

/** Spans that overlap, as those of sections built side by side, go in rows under each other. */
function stack(spans: readonly Span[]): { span: Span; row: number }[] {
  const ends: number[] = [];
  return spans.map((span) => {
    // Starts and durations come from two clocks, which differ by a little.
    const row = [...ends, 0].findIndex((end) => end <= span.startMs + 50);
    ends[row] = span.startMs + span.durationMs;
    return { span, row };
  });
}

function familyOf({ agent, step }: Span): keyof typeof FAMILIES {
  if (!agent) return 'program';
  if (/review|judge/.test(step)) return 'review';
  if (step === 'red' || step === 'wait') return step;
  if (['repair', 'merge'].includes(step)) return 'repair';
  return ['green', 'loop', 'work'].includes(step) ? 'green' : 'plan';
}

function describe({ step, section, durationMs, result }: Span): string {
  return `${section ? `${section}: ` : ''}${step}, ${formatSpan(durationMs)}, ${result}`;
}
