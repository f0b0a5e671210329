import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { decodeText, readTextFile } from '../../src/system/decode.ts';
import { folder } from '../support/repository.ts';

const CLEAN = '# Café\n\n“Prices” in €.\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');

it.each([
  ['a BOM', `\ufeff${CLEAN}`],
  ['UTF-16', utf16(`\ufeff${CLEAN}`)],
  ['big-endian UTF-16', utf16(`\ufeff${CLEAN}`).swap16()],
  ['UTF-16 with no BOM', utf16(CLEAN)],
  ['Windows-1252', Buffer.from('# Caf\xe9\n\n\x93Prices\x94 in \x80.\n', 'latin1')],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['no final newline', CLEAN.trimEnd()],
])('reads a file with %s as the clean one', (_, bytes) => {
  expect(readTextFile(join(folder({ file: bytes }), 'file'), { label: 'spec' })).toBe(CLEAN);
});

it('refuses a folder, and a device that never ends', () => {
  expect(() => readTextFile(folder(), { label: 'spec' })).toThrow('is a folder');
  expect(() => readTextFile('/dev/zero', { label: 'spec' })).toThrow('the limit is 5 MB');
});

it.each([
  ['Windows-1252 with one accent', 'x = "naïve"\n', 'windows-1252'],
  ['Windows-1252 in three letters', 'A=é\n', 'windows-1252'],
  ['Windows-1252 after a long start in ASCII', `${'A loan is due.\n'.repeat(5000)}£5 à la crème\n`, 'windows-1252'],
  ['big-endian UTF-16 with no BOM', '# 要件\n\n- FR-001: 本\n', 'utf-16be'],
  ['Shift JIS', '# 要件\n\n- FR-001: 利用者は本を借りることができる。返却期限は三週間とする。\n', 'shift_jis'],
  ['GBK', '# 需求\n\n- FR-001: 用户可以借书，并且在三个星期以内归还。\n', 'gbk'],
  ['Windows-1251', '# Требования\n\n- FR-001: Читатель может взять книгу на три недели и продлить срок.\n', 'win1251'],
])('decodes %s', (_, text, encoding) => expect(decodeText(iconv.encode(text, encoding))).toBe(text));

it.each([
  ['a picture', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex')],
  ['text with a stray zero', Buffer.from('const a = 1;\0\nconst b = 2;\n')],
])('takes %s for binary data', (_, bytes) => expect(decodeText(bytes)).toBeUndefined());

it('names the line of a stray NUL', () => {
  const read = () => readTextFile(join(folder({ file: 'A loan\nis due.\0\n' }), 'file'), { label: 'spec' });
  expect(read).toThrow(expect.objectContaining({ remedy: expect.stringContaining('NUL character in line 2') }));
});
