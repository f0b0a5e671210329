import type JSZip from 'jszip';

const PARAGRAPH_SETTINGS = /<w:pPr>(?:(?!<\/?w:pPr>).)*<\/w:pPr>(?!<\/w:pPrChange>)/gs;
/** A checkbox, or a number with letters before it, such as `FR-%1`. */
const MEANINGFUL = /^[☐☑☒]$|^\p{L}[^%]*%\d/u;

/**
 * Word generates a list's markers, and mammoth drops them. This writes those that are ids or checkboxes into the text.
 */
export async function spellOutMarkers(zip: JSZip): Promise<void> {
  const read = async (part: string) => (await zip.file(`word/${part}.xml`)?.async('string')) ?? '';
  const [document, numbering, styles] = await Promise.all([read('document'), read('numbering'), read('styles')]);
  const lists = elementsOf(numbering, 'num', 'numId');
  const definitions = elementsOf(numbering, 'abstractNum', 'abstractNumId');
  const namedStyles = elementsOf(styles, 'style', 'styleId');
  const counters = new Map<string, number[]>();

  const markerOf = (own: string): string | undefined => {
    const settings = own + (namedStyles.get(settingOf(own, 'pStyle')) ?? '');
    const list = settingOf(settings, 'numId');
    const depth = Number(settingOf(settings, 'ilvl'));
    const levels = elementsOf(definitions.get(settingOf(lists.get(list), 'abstractNumId')) ?? '', 'lvl', 'ilvl');
    const setting = (at: number, name: string) => settingOf(levels.get(String(at)), name);
    const counts = counters.get(list)?.slice(0, depth + 1) ?? [];
    counts[depth] = (counts[depth] ?? Number(setting(depth, 'start') || 1) - 1) + 1;
    counters.set(list, counts);
    const pattern = setting(depth, 'lvlText');
    if (!MEANINGFUL.test(pattern) || !/^(bullet|decimal)/.test(setting(depth, 'numFmt'))) return undefined;
    const width = (at: number) => (setting(at, 'numFmt') === 'decimalZero' ? 2 : 1);
    return pattern.replace(/%(\d)/g, (_, level) => String(counts[level - 1] ?? 1).padStart(width(level - 1), '0'));
  };
  const spelled = document.replace(PARAGRAPH_SETTINGS, (settings) => {
    const marker = markerOf(settings);
    const colon = /^\p{L}.*\d$/u.test(marker ?? '') ? ':' : '';
    return marker ? `${settings}<w:r><w:t xml:space="preserve">${marker}${colon} </w:t></w:r>` : settings;
  });
  if (document) zip.file('word/document.xml', spelled);
}

function elementsOf(xml: string, name: string, key: string): Map<string, string> {
  const pattern = new RegExp(`<w:${name} [^>]*?w:${key}="([^"]*)".*?</w:${name}>`, 'gs');
  return new Map([...xml.matchAll(pattern)].map(([element, id = '']) => [id, element]));
}

function settingOf(xml: string | undefined, name: string): string {
  return new RegExp(`<w:${name} w:val="([^"]*)"`).exec(xml ?? '')?.[1] ?? '';
}
