import { PNG } from 'pngjs';
import { extractImages, extractTextItems, getDocumentProxy, type StructuredTextItem } from 'unpdf';

const MAX_PAGES = 1000;
const MAX_PIXELS = 50_000_000;
/** Smaller pictures are bullets and rules. */
const MIN_PIXELS = 32 * 32;
const HEADING_RATIO = 1.12;
/** As a multiple of the font size. */
const PARAGRAPH_GAP = 1.7;
const MARKER = /^([•◦▪☐☑☒]|\d+[.)])\s*$/;

interface Row {
  text: string;
  x: number;
  y: number;
  size: number;
}

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

// Node 20 lacks this, and pdf.js then skips every picture that comes after a font.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
  this: ArrayBuffer,
  length = this.byteLength,
) {
  const copy = new Uint8Array(length);
  copy.set(new Uint8Array(this, 0, Math.min(length, this.byteLength)));
  return copy.buffer;
};

/** A PDF has only layout, so larger type is read as a heading, and text that starts further right as indented. */
export async function toMarkdown(bytes: Buffer): Promise<string> {
  // pdf.js only warns of a font that it cannot map, and drops the text that is set in it.
  let hasLostText = false;
  console.warn = (message) => {
    hasLostText ||= /translateFont failed/.test(String(message));
  };
  const pdf = await open(bytes);
  if (pdf.numPages > MAX_PAGES) throw new Error(`it has more than ${MAX_PAGES} pages`);
  const pages = (await extractTextItems(pdf)).items.map(rowsOf);
  const rows = pages.flat();
  if (hasLostText) throw new Error('some of its text is in a font that it does not embed');
  if (rows.length === 0) throw new Error('it holds no text, and may be a scan');

  const lengths = new Map<number, number>();
  for (const { size, text } of rows) lengths.set(size, (lengths.get(size) ?? 0) + text.length);
  const mostUsedFirst = [...lengths].sort(([, a], [, b]) => b - a);
  const body = mostUsedFirst[0]?.[0] ?? 1;
  const headings = [...lengths.keys()].filter((size) => size > body * HEADING_RATIO).sort((a, b) => b - a);
  const margin = rows.reduce((least, { x }) => Math.min(least, x), Number.POSITIVE_INFINITY);
  const render = ({ text, x, y, size }: Row, index: number, page: Row[]) => {
    const level = Math.min(headings.indexOf(size) + 1, 6);
    if (level > 0) return `\n${'#'.repeat(level)} ${text}`;
    const gap = (page[index - 1]?.y ?? y) - y > size * PARAGRAPH_GAP ? '\n' : '';
    return gap + ' '.repeat(Math.min(40, Math.round((x - margin) / body))) + text;
  };

  const seen = new Set<string>();
  const parts: string[] = [];
  for (const [index, page] of pages.entries()) {
    parts.push(...page.map(render));
    for (const picture of await picturesOf(pdf, index + 1)) {
      if (!seen.has(picture)) parts.push(`\n![page ${index + 1}](${picture})\n`);
      seen.add(picture);
    }
  }
  return parts.join('\n').trim();
}

async function open(bytes: Buffer): Promise<Pdf> {
  try {
    return await getDocumentProxy(new Uint8Array(bytes), { maxImageSize: MAX_PIXELS });
  } catch (error) {
    throw new Error(
      (error as Error).name === 'PasswordException' ? 'it has a password' : 'it is damaged or incomplete',
    );
  }
}

function rowsOf(items: StructuredTextItem[]): Row[] {
  const rows: Row[] = [];
  for (const { str, x, y, fontSize } of items) {
    // Word sets its bullets in a font of symbols, and ligatures hide words from a search.
    const text = str
      .replace(/^[\uf020-\uf0ff]$/, '•')
      .replace(/[\ufb00-\ufb06]/g, (letters) => letters.normalize('NFKC'));
    const isBeside = (row: Row) => Math.abs(row.y - y) < fontSize / 2;
    // A browser may draw a list's markers after all of its text.
    const marked = MARKER.test(text) ? rows.findLast((row) => isBeside(row) && row.x > x) : undefined;
    const last = rows.at(-1);
    if (marked) {
      marked.text = `${text.trim()} ${marked.text}`;
      marked.x = x;
    } else if (last && isBeside(last)) last.text += text;
    else if (text.trim() !== '') rows.push({ text, x, y, size: Math.round(fontSize) });
  }
  return rows.map((row) => ({ ...row, text: row.text.trim() }));
}

async function picturesOf(pdf: Pdf, page: number): Promise<string[]> {
  const pictures = (await extractImages(pdf, page)).filter(({ width, height }) => width * height >= MIN_PIXELS);
  return pictures.map(({ width, height, channels, data }) => {
    const colorType = ({ 1: 0, 3: 2, 4: 6 } as const)[channels];
    const png = { width, height, data: Buffer.from(data) } as PNG;
    const options = { colorType, inputColorType: colorType, inputHasAlpha: channels === 4, filterType: 1 };
    return `data:image/png;base64,${PNG.sync.write(png, options).toString('base64')}`;
  });
}
