import { createHash, generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { changedFile } from '../../../src/gates/change.ts';
import { judgeSecrets } from '../../../src/gates/hygiene/secrets.ts';
import { added, verdictOf } from '../verdict.ts';

// Made at run time, so that no scanner finds a secret in this repository.
const digest = (seed) => createHash('sha512').update(seed).digest('base64');
const random = (length) => (digest('a') + digest('b')).replace(/\W/g, '').slice(0, length);
const pem = { format: 'pem', type: 'pkcs8' };
const { privateKey, publicKey } = generateKeyPairSync('ed25519');
const KEY = privateKey.export(pem);
const GITHUB = `ghp_${random(36)}`;

test.each([
  ['private-key', 'a key file', 'deploy/id.pem', KEY],
  ['private-key', 'a key in JSON', 'account.json', JSON.stringify({ private_key: KEY })],
  ['private-key', 'a key in joined strings', 'a.js', KEY.replace(/^(.+)$/gm, "'$1\\n' +")],
  ['private-key', 'a key under a name that only holds "test"', 'latest/attest.pem', KEY],
  ['token', 'GitHub', 'a.js', `const token = '${GITHUB}';`],
  ['token', 'GitHub, in a test', 'a.test.js', `const token = '${GITHUB}';`],
  ['token', 'GitHub, in docs', 'README.md', GITHUB],
  ['token', 'GitHub, in an example file', '.env.example', `TOKEN=${GITHUB}`],
  ['token', 'an AWS key id', 'a.py', `KEY = "AKIA${random(16).toUpperCase()}"`],
  ['token', 'an AWS secret', 'credentials', `aws_secret_access_key = ${random(40)}`],
  ['token', 'Anthropic', 'a.go', `const key = "sk-ant-api03-${random(93)}AA"`],
  ['token', 'OpenAI', 'a.rs', `const KEY: &str = "sk-proj-${random(64)}";`],
  ['token', 'Stripe', 'a.rb', `key = "sk_live_${random(24)}"`],
  ['token', 'Slack', 'a.yml', `token: xoxb-${'8301947265-'.repeat(2)}${random(24)}`],
  ['token', 'npm', '.npmrc', `_authToken=npm_${random(36)}`],
  ['token', 'Google', 'a.js', `const key = 'AIza${random(35)}';`],
  ['env-file', '.env', '.env', 'PORT=3000\n'],
  ['env-file', 'a local .env', 'web/.env.local', 'PORT=3000\n'],
  ['env-file', 'a production secret', '.env.production', 'DB_PASSWORD=hunter2hunter2\n'],
  ['env-file', 'a production address with a password', '.env.production', 'DB=postgres://app:hunter2@db/app\n'],
  ['review', 'production settings', '.env.production', 'VITE_TITLE=Shop\n'],
  ['review', 'settings for tests', '.env.test', 'SECRET=not-a-secret\n'],
  ['review', "a TLS test's key", 'tests/fixtures/server.key', KEY],
  ['review', 'a browser key', 'a.js', `initializeApp({ apiKey: 'AIza${random(35)}', authDomain: 'a' });`],
  ['review', 'a random value under a telling name', 'a.py', `API_SECRET = "${random(32)}"`],
  ['review', 'a password in an address', 'a.py', `DB = "postgres://app:7${random(16)}@db.internal/app"`],
  ['clean', 'an example file', '.env.example', 'API_KEY=your-key-here\n'],
  ['clean', 'code named after .env', '.env.d.ts', 'declare const PORT: string;\n'],
  ['clean', 'a plain fake', 'a.js', "const apiKey = 'test-key';"],
  ['clean', "AWS's documented key", 'a.js', `const id = '${'AKIA'}IOSFODNN7EXAMPLE';`],
  ['clean', 'a masked token', 'README.md', `ghp_${'x'.repeat(36)} or ghp_${'0'.repeat(36)}`],
  ['clean', 'a public key', 'id.pub', publicKey.export({ ...pem, type: 'spki' })],
  ['clean', "a key's header alone", 'a.js', `if (text.startsWith('${KEY.split('\n')[0]}')) parse(text);`],
  ['clean', 'an integrity string', 'package-lock.json', `"integrity": "sha512-${digest('c')}"`],
  ['clean', 'a hash', 'a.js', `const sum = '${createHash('sha256').update('a').digest('hex')}';`],
  ['clean', 'a long class name', 'a.css', '.sk-proj-fading-circle-with-a-very-long-name-indeed {}'],
])('%s: %s', (expected, _name, path, text) => {
  expect(verdictOf(judgeSecrets([added(path, text)]))).toBe(expected);
});

test('a finding names the line and never the secret', () => {
  const findings = judgeSecrets([added('a.js', `\nconst token = '${GITHUB}';`)]);
  expect(findings).toMatchObject([{ gate: 'secrets', file: 'a.js', line: 2 }]);
  expect(JSON.stringify(findings)).not.toContain(random(6));
});

test('a secret that was there before, or is removed, is not blamed on the change', () => {
  const files = [changedFile('a.js', `a('${GITHUB}')`, `b("${GITHUB}");`), changedFile('.env', 'A=1', undefined)];
  expect(judgeSecrets(files)).toEqual([]);
});

test('a key that is replaced under its old header is found', () => {
  const next = generateKeyPairSync('ed25519').privateKey.export(pem);
  expect(verdictOf(judgeSecrets([changedFile('id.pem', KEY, next)]))).toBe('private-key');
});

test('an edit to a tracked .env goes to the reviewer', () => {
  expect(verdictOf(judgeSecrets([changedFile('.env', 'A=1\n', 'A=2\n')]))).toBe('review');
});
