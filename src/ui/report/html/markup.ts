import type { Tone } from '../model.ts';

/** Text that is HTML already. Only `html` and `trusted` make it, so any other string on the page is escaped. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** More of anything than this is folded away, so that a long run's page can still be skimmed. */
const MAX_SHOWN = 12;

export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n\s*/g, '\n') + sourceOf(values[index])).join(''));
}

/** For the package's own style sheet and script. */
export function trusted(source: string): Markup {
  return new Markup(source);
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function badge(tone: Tone, text: string): Markup {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function commitId(commit: string | null): Content {
  return commit && html`<code class="commit">${commit.slice(0, 7)}</code>`;
}

/** For prose, in which a pair of backticks marks code. It is escaped like any other text. */
export function withCode(text: string): Content {
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 === 1 ? html`<code>${piece}</code>` : piece));
}

export function foldAfter(items: readonly Markup[], limit = MAX_SHOWN): Content {
  if (items.length <= limit + 2) return items;
  const rest = items.slice(limit);
  return [items.slice(0, limit), html`<details class="more"><summary>${rest.length} more</summary>${rest}</details>`];
}

/** Scrolls by itself where the screen is too narrow for it. */
export function table(className: string, head: readonly string[], rows: readonly Content[][]): Markup {
  return html`<div class="scroll" tabindex="0"><table class="${className}">
    <thead><tr>${head.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
    <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}
