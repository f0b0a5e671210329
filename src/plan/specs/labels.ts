import type { Line } from './lines.ts';

/** Ids as people write them before a requirement, such as `**FR-001**:`. */

export interface Label {
  id: string;
  prefix: string;
  hasHyphen: boolean;
  digits: string;
  /** The text after the id. */
  text: string;
  /** Whether the id is separated from the text, unlike an id that a sentence merely mentions. */
  isSetOff: boolean;
}

const DECORATION = /^(?:[*_`~[(\s\p{Extended_Pictographic}]|\ufe0f|<\/?\w+>)*/u;
// A prefix may hold digits, as in `I18N-01` and `V2-01`, but `FR1-3` is a range from FR1.
const PREFIX =
  /[A-Z][A-Z\d]{0,11}(?:-[A-Z][A-Z\d]{0,11}){0,3}(?=[-_]\d)(?<!^[A-Z]{1,3}\d{1,3}(?<!^V\d))|[A-Z]{1,12}(?:-[A-Z]{1,12}){0,3}|[\p{Lu}\p{Lo}]{1,6}(?=-)/u;
const ID = new RegExp(`^(${PREFIX.source})([-_]?)(\\d+)(?:\\.\\d+|(?<=-[\\d.]+)-\\d+)*[a-z]?(?![a-zA-Z\\d])`, 'u');
const SEPARATOR = /^(?:[*_`~\])]|<\/\w+>)*\s*[:.→-]?(?:[*_]+(?!\S))?\s*/;
const USUAL_PREFIX = /^(N?FR|REQ|R|US|AC|SC)$/;

export function labelOf({ text, plain }: Pick<Line, 'text' | 'plain'>): Label | undefined {
  const start = DECORATION.exec(plain)?.[0].length ?? 0;
  const [id, prefix = '', hyphen, digits = ''] = ID.exec(plain.slice(start, start + 100)) ?? [];
  if (!id) return undefined;
  const separator = SEPARATOR.exec(plain.slice(start + id.length))?.[0] ?? '';
  const end = start + id.length + separator.length;
  // Word and PDF leave only a tab or a space there, and a new sentence.
  const isSetOff = /[^\s)\]]/.test(separator) || (separator !== '' && /^[\p{Lu}\p{Lo}([]/u.test(plain.slice(end)));
  return { id, prefix, hasHyphen: hyphen !== '', digits, text: text.slice(end), isSetOff };
}

/** `FR-1` and `CQ-002` are ids, and so is `OPS-7` beside `OPS-8`. `SHA-256`, `UTF-8`, `S3` and `P1` are not. */
export function findLabels(lines: readonly Line[]): Map<Line, Label> {
  const labels = lines.flatMap((line) => {
    const label = labelOf(line);
    return label ? { line, label } : [];
  });
  const seen = new Set(labels.map(({ label }) => `${label.prefix} ${Number(label.digits)}`));
  const isId = ({ prefix, hasHyphen, digits }: Label) => {
    const has = (number: number) => seen.has(`${prefix} ${number}`);
    if (USUAL_PREFIX.test(prefix) || /^0\d/.test(digits)) return true;
    if (hasHyphen) return has(Number(digits) - 1) || has(Number(digits) + 1);
    return prefix.length > 1 && has(1) && has(2) && has(3);
  };
  const stated = labels.filter(({ line, label }) => isId(label) && (line.box || line.heading || label.isSetOff));
  return new Map(stated.map(({ line, label }) => [line, label]));
}
