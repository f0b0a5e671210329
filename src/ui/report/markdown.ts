import { fenced } from '../../system/markdown.ts';
import { oneLine } from '../../system/text.ts';
import { describeRun } from './format.ts';
import { commitTable, detailTables, type Table } from './markdown-tables.ts';
import type { Item, Report, Tone } from './model.ts';

const MARKS: Record<Tone, string> = { good: '✅', warn: '⚠️', bad: '❌', idle: '⏳' };
const MAX_TEXT_LENGTH = 600;
/** GitHub refuses a longer body than 65,536 characters. */
const MAX_LENGTH = 60_000;
/** GitHub gives up on a much larger graph. */
const MAX_GRAPH_NODES = 40;

/** For a pull request. A report that would be too long for one gets shorter lists, which say so. */
export function renderMarkdown(report: Report): string {
  for (let limit = 1024; ; limit = Math.floor(limit * 0.7)) {
    const text = render(report, limit);
    if (text.length <= MAX_LENGTH || limit === 1) return text;
  }
}

/** Nothing in it can become markup, a link, a mention or a reference that closes an issue. */
export function asText(text: string): string {
  return oneLine(text, MAX_TEXT_LENGTH)
    .replace(/[\\`*[\]|~$]|_(?![\p{L}\p{N}])|(?<![\p{L}\p{N}])_|:(?=\/\/)|(?<=www)\./giu, '\\$&')
    .replace(/&(?=#?\w+;)|</g, (character) => (character === '<' ? '&lt;' : '&amp;'))
    .replace(/^[#>+=-]|(?<=^\d+)[.)](?= |$)/, '\\$&')
    .replace(/@|(?<!&)#(?=\d)|\bGH-(?=\d)/gi, '$&&#8288;');
}

function render(report: Report, limit: number): string {
  const { verdict, figures, concerns, run, title, overview } = report;
  const shortened = (lines: string[], note: (text: string) => string) =>
    lines.length > limit
      ? [...lines.slice(0, limit), note(`… and ${lines.length - limit} more, in the HTML report`)]
      : lines;
  const list = (items: string[]) =>
    shortened(items, String)
      .map((item) => `- ${item}`)
      .join('\n');
  const table = ({ head, rows }: Table) => {
    const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
    const body = rows.map((cells) => line(cells.map(asText)));
    return [line(head), line(head.map(() => '---')), ...shortened(body, (text) => line([text]))].join('\n');
  };
  const folded = (summary: string, ...blocks: string[]) =>
    [`<details><summary>${summary}</summary>`, ...blocks.filter(Boolean), '</details>'].join('\n\n');
  const built = commitTable(report);

  const blocks = [
    `# ${asText(title)}`,
    `## ${MARKS[verdict.tone]} May I merge this? ${verdict.headline}`,
    asText(verdict.reason),
    asText(verdict.remedy ?? '').replace(/\\`(angry-ralph [a-z -]+)\\`/g, '`$1`'),
    figures.map(({ value, label }) => `**${asText(value)}** ${label}`).join(' · '),
    ...concerns.flatMap((concern) => [`### ${concern.title}`, list(concern.items.map(concernLine))]),
    overview || built.rows.length > 0 ? '### What was built' : '',
    ...shortened(overview.split('\n\n'), String).map(asText),
    built.rows.length > 0 ? table(built) : '',
    report.app ? `### To run it\n\n${fenced(report.app.command, 'sh')}` : '',
    ...Object.entries(detailTables(report))
      .filter(([, tables]) => tables.some(({ rows }) => rows.length > 0))
      .map(([name, tables]) => folded(name, name === 'Sections' ? graphOf(report) : '', ...tables.map(table))),
    `<sub>angry-ralph ${asText([run.id, ...describeRun(run)].join(' · '))}</sub>`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function concernLine({ where, text, detail }: Item): string {
  return `${where ? `${asText(where)}: ` : ''}${asText(text)}${detail ? `<br>${asText(detail)}` : ''}`;
}

/** The labels are the only outside text, and keep nothing but letters, digits and dashes. */
function graphOf({ sections }: Report): string {
  if (sections.length > MAX_GRAPH_NODES || sections.every(({ dependsOn }) => dependsOn.length === 0)) return '';
  const nodeOf = (wanted: string) => `s${sections.findIndex(({ id }) => id === wanted)}`;
  const lines = sections.flatMap(({ id, name, status, dependsOn }) => [
    `${nodeOf(id)}["${name.replace(/[^\p{L}\p{N}-]/gu, ' ')} (${status})"]`,
    ...dependsOn.map((other) => `${nodeOf(other)} --> ${nodeOf(id)}`),
  ]);
  return ['```mermaid', 'flowchart LR', ...lines, '```'].join('\n');
}
