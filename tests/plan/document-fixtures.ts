import JSZip from 'jszip';
import { PNG } from 'pngjs';

/** Word and PDF files with no more in them than their formats need. */

export const png = () => PNG.sync.write({ width: 40, height: 40, data: Buffer.alloc(40 * 40 * 4, 'abcd') });

const NAMESPACES = Object.entries({
  w: 'wordprocessingml/2006/main',
  r: 'officeDocument/2006/relationships',
  wp: 'drawingml/2006/wordprocessingDrawing',
  a: 'drawingml/2006/main',
  pic: 'drawingml/2006/picture',
}).map(([prefix, path]) => `xmlns:${prefix}="http://schemas.openxmlformats.org/${path}"`);
const part = (root, inner) => `<w:${root} ${NAMESPACES.join(' ')}>${inner}</w:${root}>`;
const LISTS = {
  bullet: ['bullet', '•'],
  number: ['decimal', '%1.'],
  id: ['decimalZero', 'REQ-%1'],
  ticked: ['bullet', '☒'],
};
const listId = (kind) => Object.keys(LISTS).indexOf(kind) + 1;

export const paragraph = (text, settings = '') => `<w:p><w:pPr>${settings}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
export const heading = (level, text) => paragraph(text, `<w:pStyle w:val="Heading${level}"/>`);
export const listItem = (kind, text) =>
  paragraph(text, `<w:numPr><w:ilvl w:val="0"/><w:numId w:val="${listId(kind)}"/></w:numPr>`);
export const table = (...rows) =>
  `<w:tbl>${rows.map((cells) => `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join('')}</w:tr>`).join('')}</w:tbl>`;
export const PICTURE =
  '<w:p><w:r><w:drawing><wp:inline><a:graphic><a:graphicData><pic:pic><pic:blipFill><a:blip r:embed="r1"/></pic:blipFill></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r></w:p>';

export function docx(...body) {
  const definitions = Object.entries(LISTS).map(
    ([kind, [format, text]]) =>
      `<w:abstractNum w:abstractNumId="${listId(kind)}"><w:lvl w:ilvl="0"><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl></w:abstractNum>` +
      `<w:num w:numId="${listId(kind)}"><w:abstractNumId w:val="${listId(kind)}"/></w:num>`,
  );
  return new JSZip()
    .file('word/document.xml', part('document', `<w:body>${body.join('')}</w:body>`))
    .file('word/numbering.xml', part('numbering', definitions.join('')))
    .file('word/media/a.png', png())
    .file(
      'word/_rels/document.xml.rels',
      '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Type="image" Target="media/a.png"/></Relationships>',
    )
    .generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });
}

/** A line of text, `y` points from the top. */
export const textAt = (y, text, { x = 50, size = 10 } = {}) => `BT /F ${size} Tf ${x} ${800 - y} Td (${text}) Tj ET\n`;
export const PDF_PICTURE = 'q 40 0 0 40 50 50 cm /P Do Q\n';

export function pdf(content, { pages = 1, font = '/Subtype/Type1/BaseFont/Helvetica' } = {}) {
  const stream = (settings, data) => `<<${settings}/Length ${data.length}>>stream\n${data}\nendstream`;
  const page =
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R/Resources<</Font<</F 4 0 R>>/XObject<</P 5 0 R>>>>>>';
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages}/Kids[${Array.from({ length: pages }, (_, index) => `${index + 6} 0 R`).join(' ')}]>>`,
    stream('', content),
    `<</Type/Font${font}>>`,
    stream('/Subtype/Image/Width 40/Height 40/ColorSpace/DeviceRGB/BitsPerComponent 8', 'abc'.repeat(1600)),
    ...Array(pages).fill(page),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer<</Root 1 0 R>>\n%%EOF\n`, 'latin1');
}
