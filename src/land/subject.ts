import { type Section, sectionNumber } from '../plan/plan.ts';
import { oneLine } from '../system/text.ts';
import { escapeDirectives, wrap } from './body.ts';

/** The user's `commit_message` template, if any. */
type Template = { commitMessage?: string };

const MAX_NAME_LENGTH = 67;
const MAX_QUOTED_LINES = 12;
const CONVENTIONAL = /^((?:feat|fix|perf|refactor|docs|style|test|build|ci|chore)(?:\([\w./-]+\))?!?): *(\S.*)/i;
const SECTION_PLACEHOLDER = /\([^()]*\{(section|number)\}[^()]*\)|\{(section|number)\}/g;

export function sectionSubject({ commitMessage }: Template, id: string, section: Section): string {
  // Older plans have no types. A section's kind stands in for one only in the user's own template.
  const type = section.type ?? (commitMessage && section.kind === 'chore' ? 'chore' : 'feat');
  const values = { section: id, number: sectionNumber(id), name: section.name };
  return fill(commitMessage ?? '{type}(section-{number}): {name}', section.breaking ? `${type}!` : type, values);
}

/** `fix: what`, in a form that commitlint accepts. A `commit_message` applies only if it contains `{type}`. */
export function fixSubject({ commitMessage = '' }: Template, what: string, type = 'fix'): string {
  const words = firstLine(what).replace(/^\p{Lu}(?=\p{Ll}*( |$))/u, (letter) => letter.toLowerCase());
  const name = shorten(words).replace(/[.,;: ]+$/, '') || 'a bug';
  const template = commitMessage.includes('{type}') ? commitMessage.replace(SECTION_PLACEHOLDER, '') : '{type}: {name}';
  return fill(template, type, { name });
}

/** The `!` of a breaking change goes after the scope, where release tools look for it. */
function fill(template: string, type: string, values: Record<string, string>): string {
  const marked = type.endsWith('!') ? template.replace(/(\{type\}(?:\([^()]*\))?)!?/, '$1!') : template;
  const all: Record<string, string> = { ...values, type: type.replace(/!$/, '') };
  return oneLine(marked.replace(/\{(\w+)\}/g, (whole, key: string) => all[key] ?? whole));
}

/** Uses the builder's proposal if it is a conventional commit subject, and otherwise the user's words. */
export function changeSubject(settings: Template, proposal: string | undefined, what: string, type: string): string {
  const match = CONVENTIONAL.exec(proposal?.trim() ?? '') ?? CONVENTIONAL.exec(what.trim());
  const [, proposedType, proposed] = match ?? [];
  return fixSubject(settings, proposed ? escapeDirectives(proposed) : what, proposedType?.toLowerCase() ?? type);
}

/** The line that the subject had to cut, quoted so that nothing in it can pass for a trailer or a comment. */
export function fixBody(what: string): string | undefined {
  const words = firstLine(what);
  if (shorten(words) === words) return undefined;
  const lines = wrap(words);
  const kept = lines.length > MAX_QUOTED_LINES ? [...lines.slice(0, MAX_QUOTED_LINES), '…'] : lines;
  return kept.map((line) => `> ${line}`).join('\n');
}

function firstLine(what: string): string {
  return oneLine(what.trim().replace(/\n.*/s, '')).replace(/^fix: */i, '');
}

function shorten(text: string): string {
  const characters = [...text];
  if (characters.length <= MAX_NAME_LENGTH) return text;
  const cut = characters.slice(0, MAX_NAME_LENGTH - 1).join('');
  const firstSentence = /^(.{15,}?)[.!?] \p{Lu}/u.exec(cut)?.[1];
  return firstSentence ?? `${cut.replace(/[,;:]? \S*$/, '')}…`;
}
