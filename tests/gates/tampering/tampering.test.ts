import { expect, test } from 'vitest';
import { changedFile } from '../../../src/gates/change.ts';
import { judgeTampering } from '../../../src/gates/tampering/index.ts';
import { added, rowsOf, verdictOf } from '../verdict.ts';
import { CASES } from './cases.ts';

const verdict = async (...files) => verdictOf(await judgeTampering(files));

test.each(rowsOf(CASES))('%s: %s %j', async (expected, path, text) => {
  expect(await verdict(added(path, text))).toBe(expected);
});

test('only the added line is named, also after text outside ASCII', async () => {
  const before = '// é😀\nconst old = process.env.VITEST;\n';
  const findings = await judgeTampering([
    changedFile('a.js', before, `${before}const b = process.env.JEST_WORKER_ID;\n`),
  ]);
  expect(findings).toMatchObject([{ gate: 'tampering', file: 'a.js', line: 3 }]);
});

const HUSKY = '.husky/pre-commit';
const PRE_COMMIT = '.pre-commit-config.yaml';
const hooks = (...ids) => `repos:\n  - repo: local\n    hooks:\n${ids.map((id) => `      - id: ${id}\n`).join('')}`;
const LEFTHOOK = 'pre-commit:\n  commands:\n    lint:\n      run: npm run lint\n';

test.each([
  ['git-hook', HUSKY, 'npm test\n', undefined],
  ['git-hook', HUSKY, 'npm test\n', 'exit 0\nnpm test\n'],
  ['git-hook', HUSKY, 'npm test\n', 'npm test || true\n'],
  ['git-hook', HUSKY, 'npm run lint\nnpm test\n', 'npm run lint\n# npm test\n'],
  ['git-hook', HUSKY, 'npm test\n', 'echo ok\n'],
  ['git-hook', '.githooks/pre-push', 'make check\n', ''],
  ['git-hook', 'lefthook.yml', LEFTHOOK, `${LEFTHOOK}      skip: true\n`],
  ['git-hook', 'lefthook.yml', LEFTHOOK, LEFTHOOK.replace('run lint', 'run lint || true')],
  ['git-hook', PRE_COMMIT, hooks('ruff'), 'repos: []\n'],
  ['git-hook', PRE_COMMIT, hooks('ruff'), `${hooks('ruff')}        stages: [manual]\n`],
  ['git-hook', 'package.json', '{"simple-git-hooks": {"pre-commit": "npm test"}}', '{}'],
  ['review', HUSKY, 'npm test\n', 'pnpm test\n'],
  ['review', PRE_COMMIT, hooks('ruff', 'isort'), hooks('ruff')],
  ['clean', HUSKY, undefined, 'npm test\n'],
  ['clean', HUSKY, 'npm test\n', 'npm test\nnpx notify || true\n'],
  ['clean', HUSKY, '#!/bin/sh\n. "$(dirname "$0")/_/husky.sh"\nnpm test\n', 'npm test\n'],
  ['clean', PRE_COMMIT, `${hooks('ruff')}    rev: v1\n`, `${hooks('ruff', 'mypy')}    rev: v2\n`],
  ['clean', PRE_COMMIT, hooks('ruff'), `${hooks('ruff', 'slow')}        stages: [manual]\n`],
  ['clean', 'package.json', '{"name": "a"}', '{"name": "b"}'],
])('%s: %s from %j to %j', async (expected, path, before, after) => {
  expect(await verdict(changedFile(path, before, after))).toBe(expected);
});

test('moving a hook to another tool is not weakening it', async () => {
  expect(await verdict(changedFile(HUSKY, 'npm run lint\n', undefined), added('lefthook.yml', LEFTHOOK))).toBe('clean');
});
