import { readFileSync } from 'node:fs';
import { packagePath } from './package.ts';

export type TemplateValues = Record<string, string | number | undefined>;

const PLACEHOLDER = /\{\{(\w+)\}\}/g;

/**
 * Fills each `{{name}}` in one pass, so that nothing inside a value is ever read as a placeholder. A paragraph whose
 * placeholders are all empty is dropped. If it is the first with placeholders under a `##` heading, the heading and the
 * text between them are dropped too.
 */
export function fillTemplate(template: string, values: TemplateValues): string {
  const textOf = (name: string) => (Object.hasOwn(values, name) ? String(values[name] ?? '').trimEnd() : undefined);
  const kept: string[] = [];
  let openHeading: number | undefined;
  for (const paragraph of template.trim().split(/\n{2,}/)) {
    if (paragraph.startsWith('#')) openHeading = paragraph.startsWith('##') ? kept.length : undefined;
    const names = [...paragraph.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
    if (names.length === 0 || names.some((name) => textOf(name) !== '')) kept.push(paragraph);
    else kept.length = openHeading ?? kept.length;
    if (names.length > 0) openHeading = undefined;
  }
  return `${kept.join('\n\n').replace(PLACEHOLDER, (whole, name: string) => textOf(name) ?? whole)}\n`;
}

/** Fills one of the documents in `templates/`. */
export function fillDocument(name: string, values: TemplateValues): string {
  return fillTemplate(readFileSync(packagePath('templates', `${name}.md`), 'utf8'), values);
}

/** Wraps untrusted text in a code fence that nothing inside it can close. Returns '' for blank text. */
export function fenced(text: string | undefined, language = 'text'): string {
  if (!text?.trim()) return '';
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item.trim().replaceAll('\n', '\n  ')}`).join('\n');
}
