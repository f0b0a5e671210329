import { fileAndLine } from '../../../system/text.ts';
import { describeAttempt } from '../format.ts';
import type { FindingReport, Report, Tone } from '../model.ts';
import { badge, foldAfter, html, type Markup, withCode } from './markup.ts';

/** In the order in which they are shown. */
const TONES: Record<FindingReport['standing'], Tone> = {
  blocking: 'bad',
  open: 'warn',
  overruled: 'warn',
  dismissed: 'idle',
  settled: 'good',
};

export function renderFindings({ findings }: Report): Markup {
  const rank = ({ standing }: FindingReport) => Object.keys(TONES).indexOf(standing);
  const entries = findings
    .toSorted((a, b) => rank(a) - rank(b))
    .map((finding) => {
      const { id, severity, title, detail, where, sources, fate, standing, remarks } = finding;
      const origin = [where, id, `from ${sources.join(', ')}`, fileAndLine(finding)].filter(Boolean).join(' · ');
      return html`<details class="row"><summary>
        <span class="text"><span class="severity ${severity}">${severity}</span> ${title}<br><span class="aside">${origin}</span></span>
        ${badge(fate === 'noted' ? 'idle' : TONES[standing], fate)}
      </summary><div class="body">${[detail || 'No detail was given.', ...remarks].map((text) => html`<p class="prose">${withCode(text)}</p>`)}</div></details>`;
    });
  return html`<div class="card">${foldAfter(entries)}</div>`;
}

export function renderRejections({ rejections }: Report): Markup {
  const entries = rejections.map((rejection) => {
    const gates = rejection.findings.map(
      (finding) => html`<div class="gate">${badge('bad', `${finding.gate}/${finding.rule}`)}
        <p class="why">${finding.file && html`<code>${fileAndLine(finding)}</code> `}${finding.message}</p></div>`,
    );
    return html`<div class="row refusal">
      <p>${rejection.section && html`<span class="where">${rejection.section}</span> `}<b>${describeAttempt(rejection)}</b></p>
      ${rejection.claim && html`<p class="aside">It said: <q>${withCode(rejection.claim)}</q></p>`}${foldAfter(gates, 3)}
    </div>`;
  });
  return html`<div class="card">${foldAfter(entries)}</div>`;
}

export function renderWarnings({ warnings }: Report): Markup {
  return html`<div class="card">${foldAfter(warnings.map((text) => html`<p class="row prose">${withCode(text)}</p>`))}</div>`;
}
