import { plural, trimMiddle } from '../../../system/text.ts';
import type { Concern, Report, Tone } from '../model.ts';
import { type Content, foldAfter, html, type Markup, withCode } from './markup.ts';

const MAX_ITEMS = 3;
const MAX_TEXT_LENGTH = 1500;
const TONES: Record<Concern['weight'], Tone> = { blocks: 'bad', look: 'warn', know: 'idle' };
const ICONS: Record<Tone, string> = {
  good: 'M14 25l7 7 13-15',
  warn: 'M24 13v14M24 34v.1',
  bad: 'M16 16l16 16M32 16L16 32',
  idle: 'M14 24h.1M24 24h.1M34 24h.1',
};

/** The first screen: the verdict, its figures, what was built, and what needs the reader's attention. */
export function renderAnswer(report: Report): Markup {
  const { verdict, figures, concerns } = report;
  const cards = (blocks: boolean) =>
    concerns.filter(({ weight }) => (weight === 'blocks') === blocks).map(renderConcern);
  return html`<section id="answer">
    <div class="verdict ${verdict.tone}">
      <div class="says">
        <svg viewBox="0 0 48 48" aria-hidden="true"><circle cx="24" cy="24" r="24"/><path d="${ICONS[verdict.tone]}"/></svg>
        <div>
          <p class="question">May I merge this?</p>
          <h2>${verdict.headline}</h2>
          <p class="reason">${withCode(verdict.reason)} ${withCode(verdict.remedy ?? '')}</p>
        </div>
      </div>
      <ul class="figures">${figures.map(({ value, label }) => html`<li><b>${value}</b> ${label}</li>`)}</ul>
    </div>
    <div class="concerns">${cards(true)}${renderBuilt(report)}${cards(false)}</div>
  </section>`;
}

function renderConcern({ title, weight, items }: Concern): Markup {
  const entries = items.map(
    ({ where, text, detail }) => html`<div class="item">
      <p>${where && html`<span class="where">${where}</span> `}${prose(text)}</p>
      ${detail && html`<p class="aside">${prose(detail)}</p>`}
    </div>`,
  );
  return html`<div class="concern ${TONES[weight]}">
    <h3>${title} <span class="count">${items.length}</span></h3>${foldAfter(entries, MAX_ITEMS)}
  </div>`;
}

function renderBuilt({ overview, commits, run }: Report): Content {
  if (!overview && commits.length === 0) return undefined;
  const sum = (key: 'added' | 'removed') => commits.reduce((total, commit) => total + commit[key], 0);
  const files = new Set(commits.flatMap((commit) => commit.files)).size;
  const size = html`<p class="aside">${plural(commits.length, 'commit')}, ${plural(files, 'file')},
    <ins>+${sum('added')}</ins> <del>−${sum('removed')}</del></p>`;
  return html`<div class="concern idle built">
    <h3>${run.state === 'complete' && commits.length > 0 ? 'What was built' : 'What it is about'}</h3>
    <div class="item"><p class="prose">${prose(overview)}</p>${commits.length > 0 && size}</div>
  </div>`;
}

function prose(text: string): Content {
  return withCode(trimMiddle(text, MAX_TEXT_LENGTH));
}
