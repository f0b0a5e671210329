import { expect, it } from 'vitest';
import { secretsInFile } from '../../src/system/file-secrets.ts';

const valuesIn = (file, text) => secretsInFile(file, text).map(({ value }) => value);

it.each([
  ['.env', 'DB_PASSWORD=hunter2', ['hunter2']],
  ['.env', 'DB_PASSWORD=swordfish # the old one\r\n', ['swordfish']],
  ['.env', 'export SMTP_PW="correct horse #9"', ['correct horse #9']],
  ['.env', 'STRIPE=q7Zp2LmX9vRt', ['q7Zp2LmX9vRt']],
  ['.env', 'DATABASE_URL=postgres://app:p%40ss-w0rd@localhost:5432/app', ['p%40ss-w0rd', 'p@ss-w0rd']],
  ['.env', 'HOOK=https://chat.example.com/hooks/q7Zp2LmX9vRt4k', ['q7Zp2LmX9vRt4k']],
  ['.env', 'SIGNING_KEY="-----BEGIN KEY-----\nZmlyc3QgbGluZQ\n-----END KEY-----"', ['Zmlyc3QgbGluZQ']],
  ['config/local.json', '{"db":{"host":"db.internal","apiKey":"tr0ub4dor-3"},"build":"9f8e7d6c5b4a"}', ['tr0ub4dor-3']],
  ['config/local.yml', 'db:\n  password: tr0ub4dor-3\n', ['tr0ub4dor-3']],
  ['.npmrc', '//registry.example.com/:_authToken=tr0ub4dor-3\n', ['tr0ub4dor-3']],
  ['local.py', 'SECRET_KEY = "tr0ub4dor-3"\ntoken = lexer.next_token\n', ['tr0ub4dor-3']],
  ['config/master.key', '9f8e7d6c5b4a39281706f5e4d3c2b1a0\n', ['9f8e7d6c5b4a39281706f5e4d3c2b1a0']],
])('finds the secret in %s: %j', (file, text, values) => {
  expect(valuesIn(file, text).sort()).toEqual(values);
});

it.each([
  'NODE_ENV=development',
  'PORT=3000',
  'API_URL=http://localhost:3000/api/v1',
  'DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop_development',
  'AWS_REGION=eu-central-1',
  'MODEL=gpt-4o-mini-2024-07-18',
  'APP_NAME="MyShop Admin"',
  'MAIL_FROM=noreply@example.com',
  'TOKEN_TTL=86400000',
  'AUTH_TOKEN_HEADER=Authorization',
  'JWT_SECRET=test-secret',
  'API_KEY=your-api-key-here',
  'SSH_KEY=~/.ssh/id_ed25519',
  'DB_PASSWORD=$POSTGRES_PASSWORD',
  'DB_PASSWORD=\nLOG_LEVEL=information',
])('takes %j for a setting', (line) => {
  expect(valuesIn('.env', line)).toEqual([]);
});
