import { expect, it } from 'vitest';
import { createMask, maskData } from '../../src/system/secrets.ts';

const PRIVATE_KEY = '-----BEGIN KEY-----\nZmlyc3QgbGluZQ\nc2Vjb25kIGxpbmU\n-----END KEY-----';

it.each([
  ['DEPLOY_TOKEN', 'dummy-0123', 'dummy-0123'],
  ['PGPASSWORD', 'dummy"0123', JSON.stringify('dummy"0123').slice(1, -1)],
  ['AWS_SECRET_ACCESS_KEY', '/dummy+0123/Ab', '/dummy+0123/Ab'],
  ['DATABASE_URL', 'postgres://app:dummy-0123@db/app', 'dummy-0123'],
  ['ODD_NAME', `sk-${'0'.repeat(20)}`, `sk-${'0'.repeat(20)}`],
  ['SIGNING_KEY', PRIVATE_KEY, 'c2Vjb25kIGxpbmU'],
])('masks %s', (name, value, printed) => {
  expect(createMask([{ [name]: value }])(`is ${printed}!`)).toBe(`is [masked ${name}]!`);
});

it.each([
  ['TOKEN_URL', 'http://localhost:3000/token'],
  ['SSH_KEY', '/home/ada/.ssh/id_ed25519'],
  ['MAX_TOKEN_COUNT', '100000000'],
  ['DB_PASSWORD', 'postgres'],
  ['KEYBOARD_LAYOUT', 'de-neo-2024'],
])('leaves the setting %s alone', (name, value) => {
  expect(createMask([{ [name]: value }])(value)).toBe(value);
});

it('leaves the keys and numbers of data whole', () => {
  const mask = createMask([], [{ name: 'PIN', value: '20481024' }]);
  expect(maskData({ 20481024: 20481024, text: 'is 20481024' }, mask)).toEqual({
    20481024: 20481024,
    text: 'is [masked PIN]',
  });
});
