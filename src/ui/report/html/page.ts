import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packagePath } from '../../../system/package.ts';
import { describeRun, formatTime } from '../format.ts';
import type { Report } from '../model.ts';
import { renderAnswer } from './answer.ts';
import { renderFindings, renderRejections, renderWarnings } from './findings.ts';
import { type Content, html, trusted } from './markup.ts';
import { renderCommits, renderRequirements, renderSections } from './sections.ts';
import { renderTimeline } from './timeline.ts';
import { renderUsage } from './usage.ts';

const STYLE_SHEETS = ['base.css', 'answer.css', 'rows.css', 'charts.css', 'media.css'];

/** One file that loads nothing. It has a script only where it `reloads` itself, and its policy allows no other. */
export function renderPage(report: Report, { reloads = false } = {}): string {
  const { title, run, verdict } = report;
  const asset = (name: string) => readFileSync(packagePath('templates', 'report', name), 'utf8');
  const script = reloads ? asset('reload.js') : '';
  const scripts = script && `; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`;
  const parts = partsOf(report).filter(({ count }) => count > 0);
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'${scripts}">
    <title>${verdict.headline} ${title} · angry-ralph</title>
    <style>${trusted(STYLE_SHEETS.map(asset).join('').replace(/\s+/g, ' '))}</style>
    </head>
    <body>
    <header>
      <p class="brand">angry-ralph <span>${run.id}</span></p>
      <h1>${title}</h1>
      <p class="facts">${describeRun(run).map((fact) => html`<span>${fact}</span> `)}</p>
    </header>
    <main>
      ${renderAnswer(report)}
      <nav aria-label="Parts">${parts.map(({ id, name }) => html`<a href="#${id}">${name}</a>`)}</nav>
      ${parts.map(
        ({ id, name, count, unit, body }) =>
          html`<section id="${id}"><h2>${name} <span class="count">${count} ${unit}</span></h2>${body}</section>`,
      )}
    </main>
    <footer>As of ${formatTime(run.updatedAt)}.${reloads && ' This page reloads while the run goes on.'}
      Tests and gates were run by the program; summaries and findings are the models' words.</footer>
    ${script && html`<script>${trusted(script)}</script>`}
    </body>
    </html>
  `.source;
}

function renderApp({ app }: Report): Content {
  const figures = app?.screenshots.map(
    ({ name, png }) =>
      html`<img class="${name}" alt="The first page at ${name} width" src="data:image/png;base64,${png}">`,
  );
  return html`<div class="card app"><div class="screenshots">${figures}</div><pre>${app?.command}</pre></div>`;
}

function partsOf(report: Report) {
  const part = (id: string, name: string, count: number, body: Content, unit = '') => ({ id, name, count, body, unit });
  const { requirements, sections, commits, timeline, findings, rejections, usage, warnings } = report;
  const unit = usage.calls === 1 ? 'call' : 'calls';
  return [
    part('app', 'The running app', report.app?.screenshots.length ?? 0, renderApp(report), 'screenshots'),
    part('sections', 'Sections', sections.length, renderSections(report)),
    part('requirements', 'Requirements', requirements.length, renderRequirements(report)),
    part('timeline', 'Timeline', timeline.spans.filter(({ call }) => call).length, renderTimeline(timeline), unit),
    part('refused', 'Refused attempts', rejections.length, renderRejections(report)),
    part('findings', 'Findings', findings.length, renderFindings(report)),
    part('commits', 'Commits', commits.length, renderCommits(report)),
    part('usage', 'Tokens and cost', usage.calls, renderUsage(usage), unit),
    part('warnings', 'Warnings', warnings.length, renderWarnings(report)),
  ];
}
