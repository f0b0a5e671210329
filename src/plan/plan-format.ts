/** What the plan file's writer and reader agree on. */

export const SECTION_TITLE = /^section\s+\d+\s*[:.–—-]\s*(.+)$/i;
export const VERBATIM = 'verbatim';
export const ERROR_PREFIX = 'error: ';

export function isPartTitle(text: string, depth: number): boolean {
  return depth <= 3 && (SECTION_TITLE.test(text) || (depth === 2 && /^(overview|commands|requirements)$/i.test(text)));
}

export function isSubpartTitle(text: string): boolean {
  return /^(details|(test )?contracts):?$/i.test(text);
}

export function kebabCase(title: string): string {
  return title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, '-')
    .replace(/^-|-$/g, '');
}
