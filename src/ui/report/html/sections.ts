import { sectionNumber } from '../../../plan/plan.ts';
import { plural } from '../../../system/text.ts';
import type { ContractReport, Report, RequirementReport, SectionReport, Tone } from '../model.ts';
import { drawGraph, layOut } from './graph.ts';
import { badge, type Content, commitId, foldAfter, html, type Markup, withCode } from './markup.ts';

const STATUS_TONES: Record<SectionReport['status'], Tone> = {
  done: 'good',
  running: 'warn',
  pending: 'idle',
  failed: 'bad',
  blocked: 'bad',
  skipped: 'bad',
};
const VERDICT_TONES: Record<RequirementReport['verdict'] | ContractReport['evidence'], Tone> = {
  proven: 'good',
  'red, then green': 'good',
  scenario: 'good',
  'held already': 'good',
  'built, untested': 'warn',
  'no test seen': 'warn',
  'partly built': 'warn',
  'not built': 'idle',
};
const MAX_SECTIONS = 30;
const MAX_CONTRACTS = 5;

export function renderSections({ sections, rejections }: Report): Markup {
  const rows = layOut(sections);
  const { width, slices } = drawGraph(rows);
  const entries = rows.map(({ section }, index) => {
    const { id, name, kind, status, commit, scope, contracts } = section;
    const refused = rejections.filter((rejection) => rejection.section === id).length;
    const counts = [kind === 'chore' ? kind : plural(contracts.length, 'contract'), refused && `${refused} refused`];
    return html`<div class="node ${STATUS_TONES[status]}" id="${id}">${slices[index]}
      <details><summary>
        <span class="name"><span class="where">${sectionNumber(id)}</span> <b>${name}</b> <span class="aside">${withCode(scope)}</span></span>
        <span class="aside wide">${counts.filter(Boolean).join(', ')}</span>
        <span class="wide landed">${commitId(commit)}</span>${badge(STATUS_TONES[status], status)}
      </summary>${renderSection(section)}</details>
    </div>`;
  });
  return html`<div class="card graph" style="--rails:${width}px">${foldAfter(entries, MAX_SECTIONS)}</div>`;
}

function renderSection(section: SectionReport): Markup {
  const { scope, summary, reason, dependsOn, files, acceptance, contracts, commit } = section;
  const facts: [string, Content][] = [
    ['Scope', withCode(scope)],
    ['Stopped', reason],
    ['The builder says', summary && withCode(summary)],
    ['Acceptance', acceptance.join('\n')],
    ['After', dependsOn.join(', ')],
    ['Files', files.length > 0 && html`<code>${files.join(', ')}</code>`],
    ['Commit', commitId(commit)],
  ];
  return html`<div class="body">
    <dl>${facts.map(([name, value]) => value && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
    ${contracts.map(renderContract)}
  </div>`;
}

function renderContract({ name, input, expected, test, evidence }: ContractReport): Markup {
  return html`<div class="contract">
    <div><p>${name}</p>${evidence !== 'scenario' && html`<p class="aside"><code>${input}</code> → <code>${expected}</code></p>`}
    ${test && html`<p class="aside">Test: <code>${test}</code></p>`}</div>
    ${badge(VERDICT_TONES[evidence], evidence)}
  </div>`;
}

export function renderRequirements({ requirements, sections }: Report): Markup {
  const isProven = ({ verdict }: RequirementReport) => Number(verdict === 'proven');
  const entries = requirements
    .toSorted((a, b) => isProven(a) - isProven(b))
    .map(({ id, text, verdict, tests, sections: ids }) => {
      const builders = sections.filter((section) => ids.includes(section.id));
      const from = builders.map(
        (section) => html`<a href="#${section.id}">${section.id}</a> ${commitId(section.commit)} `,
      );
      const count = tests.reduce((sum, test) => sum + (test.count ?? 1), 0);
      const evidence = html`<p class="from">${from}</p>${foldAfter(tests.map(renderContract), MAX_CONTRACTS)}`;
      return html`<details class="row"><summary>
        <span class="text brief"><span class="where">${id}</span> ${withCode(text)}</span>
        <span class="aside wide">${plural(count, 'test')}</span>
        <span class="wide landed">${commitId(builders.at(-1)?.commit ?? null)}</span>${badge(VERDICT_TONES[verdict], verdict)}
      </summary><div class="body">${evidence}</div></details>`;
    });
  return html`<p class="lead">Each has the contracts and tests of the sections that build it.</p><div class="card">${foldAfter(entries)}</div>`;
}

export function renderCommits({ commits }: Report): Markup {
  const entries = commits.map(
    ({ commit, subject, origin, files, added, removed, tests }) => html`<details class="row"><summary>
      <span class="text">${commitId(commit)} ${subject}</span>
      ${origin !== 'run' && badge('warn', origin === 'other' ? "not the run's" : origin)}
      <span class="aside"><ins>+${added}</ins> <del>−${removed}</del></span>
    </summary><div class="body"><dl>
      <dt>Files</dt><dd><code>${files.join('\n')}</code></dd>
      ${tests.length > 0 && html`<dt>Red, then green</dt><dd><code>${tests.join('\n')}</code></dd>`}
    </dl></div></details>`,
  );
  return html`<div class="card">${foldAfter(entries)}</div>`;
}
