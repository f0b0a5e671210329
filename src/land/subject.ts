import { oneLine } from '../system/text.ts';

const MAX_NAME_LENGTH = 67;
const MAX_QUOTED_LINES = 12;
const CONVENTIONAL = /^((?:feat|fix|perf|refactor|docs|style|test|build|ci|chore)(?:\([\w./-]+\))?!?): *(\S.*)/i;
const SECTION_PLACEHOLDER = /\([^()]*\{(section|number)\}[^()]*\)|\{(section|number)\}/g;

/** `fix: what`, as commitlint takes it. A `commit_message` with `{type}` in it is meant for every commit, so it applies. */
export function fixSubject({ commitMessage }: { commitMessage: string }, what: string, type = 'fix'): string {
  const words = firstLine(what).replace(/^\p{Lu}(?=\p{Ll}*( |$))/u, (letter) => letter.toLowerCase());
  const name = shorten(words).replace(/[.,;: ]+$/, '') || 'a bug';
  const template = commitMessage.includes('{type}') ? commitMessage.replace(SECTION_PLACEHOLDER, '') : '{type}: {name}';
  return oneLine(template.replace(/\{(type|name)\}/g, (_, key) => (key === 'type' ? type : name)));
}

/** The builder's proposal where it has the usual form, and else the user's own words. */
export function changeSubject(
  settings: { commitMessage: string },
  proposal: string | undefined,
  what: string,
  type: string,
): string {
  const [, proposedType, proposed] = CONVENTIONAL.exec(proposal?.trim() ?? '') ?? CONVENTIONAL.exec(what.trim()) ?? [];
  return fixSubject(settings, proposed ?? what, proposedType?.toLowerCase() ?? type);
}

/** The line that the subject had to cut, quoted so that nothing in it can pass for a trailer or a comment. */
export function fixBody(what: string): string | undefined {
  const words = firstLine(what);
  if (shorten(words) === words) return undefined;
  const lines = words.match(/\S.{0,69}(?= |$)|\S{70}/gu) ?? [];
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
