import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, it } from 'vitest';
import { readItems } from '../../src/plan/specs/items.ts';
import { describeSpec, readSpec } from '../../src/plan/specs/read.ts';
import { copyOf } from '../../src/plan/specs/spec.ts';
import { folder } from '../support/repository.ts';
import {
  docx,
  heading,
  listItem,
  PDF_PICTURE,
  PICTURE,
  paragraph,
  pdf,
  png,
  table,
  textAt,
} from './document-fixtures.ts';

const read = (files, source = Object.keys(files)[0]) => readSpec(folder(files), [source]);
const states = (files) =>
  readItems(files).items.map(({ id, isDone, exemption }) => [id, isDone ? 'done' : exemption].join(' ').trim());
const assetsOf = (files) =>
  Object.fromEntries(
    files.flatMap(({ assets = [] }) => assets.map(({ name, base64 }) => [name, Buffer.from(base64, 'base64')])),
  );
const leftOutOf = (files) => files.flatMap(({ leftOut = [] }) => leftOut);

describe('Word', () => {
  it('gives its ids, boxes, tables and pictures', async () => {
    const bytes = await docx(
      ...[
        heading(1, 'Loans'),
        listItem('bullet', 'FR-001: due_date is *21* days on'),
        listItem('id', 'a'),
        listItem('id', 'b'),
      ],
      ...[listItem('ticked', 'Lend'), paragraph('☐ Renew'), table(['Field', 'Limit'], ['', '5']), PICTURE],
      ...[
        heading(2, 'Requirement 1'),
        heading(3, 'Acceptance Criteria'),
        listItem('number', 'c'),
        listItem('number', 'd'),
      ],
      ...[heading(1, 'Out of scope'), paragraph('FR-009: Fines')],
    );
    const files = read({ 'PRD.docx': bytes });
    expect(states(files)).toEqual([
      'FR-001',
      'REQ-01',
      'REQ-02',
      'lend done',
      'renew',
      '1.1',
      '1.2',
      'FR-009 out of scope',
    ]);
    const [[name, picture]] = Object.entries(assetsOf(files));
    expect(picture).toEqual(png());
    for (const text of ['due_date is *21* days on', '| Field | Limit |\n| --- | --- |\n| - | 5 |', `![](${name})`])
      expect(files[0].text).toContain(text);
  });

  it('is read in a folder, where a scan is named as left out', async () => {
    const files = read(
      {
        's/PRD.docx': await docx(paragraph('FR-001: a')),
        's/~$PRD.docx': 'lock',
        's/scan.pdf': pdf(PDF_PICTURE),
        's/sums.xls': Buffer.alloc(9),
        's/a.png': png(),
      },
      's',
    );
    expect(describeSpec(files).text).toBe(
      'Read s/PRD.docx, with 1 file to go beside the prompt: 1 open, 0 done. Left out: s/scan.pdf (cannot be read: it holds no text, and may be a scan), s/sums.xls (it is a binary file, not text).',
    );
  });

  it('is converted only when it has changed', async () => {
    const root = folder({ 'a.docx': await docx(paragraph('A')) });
    const kept = readSpec(root, ['a.docx']).map((file) => ({ ...file, text: 'Kept\n' }));
    expect(readSpec(root, ['a.docx'], kept)[0].text).toBe('Kept\n');
    expect(readSpec(folder({ 'a.docx': await docx(paragraph('B')) }), ['a.docx'], kept)[0].text).toBe('B\n');
  });
});

it('takes the ids, headings and pictures of a PDF', () => {
  const bytes = pdf(
    textAt(50, 'FR-001: A loan is due in') +
      textAt(62, 'three weeks.') +
      textAt(100, 'Other words.') +
      textAt(130, 'Requirement 1', { size: 16 }) +
      textAt(160, 'Acceptance Criteria', { size: 13 }) +
      textAt(180, 'It renews', { x: 70 }) +
      textAt(220, 'Out of scope', { size: 16 }) +
      textAt(250, 'FR-002 Fines') +
      textAt(180, '1.') +
      PDF_PICTURE,
  );
  const files = read({ 'a.pdf': bytes });
  expect(states(files)).toEqual(['FR-001', '1.1', 'FR-002 out of scope']);
  expect(readItems(files).items[0].text).toBe('A loan is due in\nthree weeks.');
  const [picture, original] = Object.values(assetsOf(files));
  expect([...PNG.sync.read(picture).data.subarray(0, 4)]).toEqual([...Buffer.from('abc'), 255]);
  expect(original).toEqual(bytes);
});

const CJK_FONT =
  '/Subtype/Type0/BaseFont/M/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/M/FontDescriptor<</FontName/M>>>>]';
it.each([
  ['a scan', () => pdf(PDF_PICTURE), 'it holds no text'],
  ['half a PDF', () => Buffer.from('%PDF-1.4\n1 0 obj'), 'damaged or incomplete'],
  ['text that cannot be mapped', () => pdf(textAt(50, 'g,'), { font: CJK_FONT }), 'a font that it does not embed'],
  ['too many pages', () => pdf(textAt(50, 'a'), { pages: 1001 }), 'more than 1000 pages'],
  ['half a Word file', async () => (await docx(paragraph('a'))).subarray(0, 300), 'damaged or incomplete'],
  ['an archive that swells', () => docx(' '.repeat(41 * 2 ** 20)), 'unpacks to more than 40 MB'],
  ['endless nesting', () => docx('<w:ins>'.repeat(20_000), '</w:ins>'.repeat(20_000)), 'nested too deeply'],
])('refuses %s', async (_, make, cause) => {
  const bytes = await make();
  expect(() => read({ spec: bytes })).toThrow(cause);
});

it("takes the pictures out of a Google Docs export, beyond the text's own limit", () => {
  const picture = Buffer.concat([png(), Buffer.alloc(6 * 2 ** 20)]);
  const text = `![][image1]\n\nTake data:image/gif;base64,R0lG as it is.\n\n[image1]: <data:image/png;base64,${picture.toString('base64')}>\n`;
  const files = read({ 'a.md': text });
  const [[name, bytes]] = Object.entries(assetsOf(files));
  expect(files[0].text).toBe(`![][image1]\n\nTake data:image/gif;base64,R0lG as it is.\n\n[image1]: <${name}>\n`);
  expect([bytes.equals(picture), leftOutOf(files)]).toEqual([true, []]);
  // As a run of an earlier version has kept it.
  expect(readItems([copyOf('a.md', text)]).normalizedText).toBe(readItems(files).normalizedText);
});

describe('links', () => {
  it('of a spec outside the repository are followed, and so are theirs', async () => {
    const outside = folder({
      'a.md':
        '[api](api.yaml#top) ![](My%20Page%20(1)/é.png) <img src="b c.png"> [more](<My Page (1)/sub.md>) [w](w.docx) [site](https://a.invalid/a.md) `[x](code.md)`',
      'api.yaml': Buffer.from('\ufeffa: 1\r\n', 'utf16le'),
      'b c.png': png(),
      'w.docx': await docx(paragraph('Words')),
      'My Page (1)/é.png': png(),
      'My Page (1)/sub.md': '![](deep.png) [back](../a.md)',
      'My Page (1)/deep.png': png(),
    });
    const files = readSpec(folder(), [join(outside, 'a.md')]);
    const assets = assetsOf(files);
    expect(Object.keys(assets).sort()).toEqual([
      'My Page (1)/sub.md',
      'My%20Page%20(1)/é.png',
      'api.yaml#top',
      'b c.png',
      'deep.png',
      'w.docx.md',
    ]);
    expect([String(assets['api.yaml#top']), String(assets['w.docx.md']), leftOutOf(files)]).toEqual([
      'a: 1\n',
      'Words\n',
      [],
    ]);
  });

  it('do not carry off what is hidden or elsewhere, and say so', () => {
    const home = folder({ key: 'dummy', 'key.pem': 'dummy', '.notes/a.md': 'dummy' });
    const root = folder({
      'a.md': `[a](.env) [b](${home}/key.pem) [n](${home}/.notes/a.md) ![](c.png) [d](gone.md) ![](https://a.invalid/e.png)`,
      '.env': 'A=dummy',
    });
    symlinkSync(join(home, 'key'), join(root, 'c.png'));
    const files = readSpec(root, ['a.md']);
    expect(assetsOf(files)).toEqual({});
    const reasons = ['no address is fetched', 'hidden', 'outside', 'hidden', 'outside', 'not found'];
    expect(leftOutOf(files)).toEqual(reasons.map((reason) => expect.stringContaining(reason)));
  });

  it('of an issue are not followed, and those on stdin are', () => {
    const root = folder({ 'a.txt': 'A' });
    const names = (source) => Object.keys(assetsOf(readSpec(root, [source], [copyOf(source, '[a](a.txt)')])));
    expect([names('#7'), names('stdin')]).toEqual([[], ['a.txt']]);
  });

  it('outlive their files', () => {
    const root = folder({ 'a.md': '![](b.png)', 'b.png': png() });
    const kept = readSpec(root, ['a.md']);
    rmSync(join(root, 'b.png'));
    expect(assetsOf(readSpec(root, ['a.md'], kept))).toEqual({ 'b.png': png() });
  });

  it('stop at a limit', () => {
    const names = Array.from({ length: 201 }, (_, index) => `${index}.png`);
    const files = read({
      'a.md': names.map((name) => `![](${name})`).join('\n'),
      ...Object.fromEntries(names.map((name) => [name, 'x'])),
    });
    expect(leftOutOf(files)).toEqual(['200.png (past the limit of 200 files and 50 MB)']);
  });
});

it.each(['quick.cjs', 'hook.cjs', 'main.js'])('%s starts without the libraries that read documents', (bundle) => {
  expect(readFileSync(join('dist', bundle), 'utf8')).not.toMatch(
    /node_modules\/(chardet|iconv-lite|mammoth|unpdf|turndown)/,
  );
});
