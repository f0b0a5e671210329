import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readTextFile } from '../../src/system/decode.ts';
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
