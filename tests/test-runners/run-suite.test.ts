import { expect, test } from 'vitest';
import { runSuite } from '../../src/test-runners/run-suite.ts';
import { folder } from '../support/repository.ts';

const HEAD = "import { describe, test } from 'node:test';\nimport assert from 'node:assert';\n";

test('node:test reports each test, and files that do not load', async () => {
  const root = folder({
    'a.test.mjs': `${HEAD}describe('s', () => { test('ok', () => {}); test('bad', () => assert.equal(1, 2)); });`,
    'b.test.mjs': `${HEAD}import './missing.mjs';`,
  });
  const [result] = await runSuite({ root, commands: [{ run: 'node --test' }], env: process.env, timeoutMs: 60_000 });
  expect(result).toMatchObject({
    runners: ['node:test'],
    exitCode: 1,
    incomplete: undefined,
    tests: [
      { file: 'a.test.mjs', suites: ['s'], name: 'ok', status: 'passed' },
      { file: 'a.test.mjs', suites: ['s'], name: 'bad', status: 'failed' },
    ],
    loadFailures: [{ file: 'b.test.mjs', cause: 'missing-code' }],
  });
});
