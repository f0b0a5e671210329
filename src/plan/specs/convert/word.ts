import JSZip from 'jszip';
import mammoth from 'mammoth';
import Turndown from 'turndown';
import { spellOutMarkers } from './word-markers.ts';

/** Limits on the unpacked size. A thousand pages of Word's XML are about 20 MB. */
const MAX_XML_MEGABYTES = 40;
const MAX_UNPACKED_MEGABYTES = 200;

/** The part of a DOM element that the rules use. */
interface Element {
  parentNode: Element | null;
  nodeName: string;
  previousSibling: Element | null;
  childNodes: ArrayLike<Element>;
  hasAttribute(name: string): boolean;
}

export async function toMarkdown(bytes: Buffer): Promise<string> {
  const zip = await JSZip.loadAsync(bytes).catch(() => Promise.reject(new Error('it is damaged or incomplete')));
  await refuseOversized(zip);
  await spellOutMarkers(zip);
  const { value: html } = await mammoth.convertToHtml(
    { buffer: await zip.generateAsync({ type: 'nodebuffer' }) },
    { styleMap: ["p[style-name='Title'] => h1:fresh"] },
  );
  const markdown = new Turndown({ headingStyle: 'atx', bulletListMarker: '-', codeBlockStyle: 'fenced' });
  // Agents and our own reader take the words as they were typed.
  markdown.escape = (text) => text;
  markdown.addRule('struck', { filter: ['s'], replacement: (text) => `~~${text}~~` });
  markdown.addRule('box', {
    filter: 'input',
    replacement: (_, box: Element) => (box.hasAttribute('checked') ? '[x] ' : '[ ] '),
  });
  markdown.addRule('cell', {
    filter: ['td', 'th'],
    replacement: (text) => ` ${text.trim().replace(/\n+/g, '<br>').replaceAll('|', '\\|')} |`,
  });
  markdown.addRule('row', {
    filter: 'tr',
    replacement: (cells, row: Element) =>
      `|${cells}\n${isFirstRow(row) ? `|${' --- |'.repeat(row.childNodes.length)}\n` : ''}`,
  });
  markdown.addRule('rows', { filter: ['thead', 'tbody'], replacement: (rows) => rows });
  // turndown would drop an empty cell, which shifts the rest of its row.
  return markdown.turndown(html.replace(/<(t[dh])([^>]*)><\/\1>/g, '<$1$2>-</$1>'));
}

function isFirstRow({ previousSibling, parentNode }: Element): boolean {
  return !previousSibling && (parentNode?.nodeName === 'TABLE' || !parentNode?.previousSibling);
}

/** Counts what comes out, since the sizes that an archive declares may lie. */
async function refuseOversized(zip: JSZip): Promise<void> {
  let all = 0;
  let xml = 0;
  for (const entry of Object.values(zip.files)) {
    await new Promise((resolve, reject) => {
      const count = ({ length }: Buffer) => {
        all += length / 2 ** 20;
        if (/\.(xml|rels)$/i.test(entry.name)) xml += length / 2 ** 20;
        if (xml > MAX_XML_MEGABYTES) reject(new Error(`its text unpacks to more than ${MAX_XML_MEGABYTES} MB`));
        if (all > MAX_UNPACKED_MEGABYTES) reject(new Error(`it unpacks to more than ${MAX_UNPACKED_MEGABYTES} MB`));
      };
      entry.nodeStream().on('data', count).on('end', resolve).on('error', reject);
    });
  }
}
