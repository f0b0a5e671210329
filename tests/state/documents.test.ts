import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Documents } from '../../src/state/documents.ts';
import { folder } from '../support/repository.ts';

const PLAN = '.planning/plan.md';
const MASTER = `store/documents/${PLAN}`;

function reopen(files) {
  const root = folder(files);
  return {
    documents: new Documents(root, join(root, 'store')),
    read: (path) => readFileSync(join(root, path), 'utf8'),
  };
}

it.each(['old', 'new'])('sees no edit where a write was cut off with the file still %s', (text) => {
  const { documents, read } = reopen({ [MASTER]: 'old', [`${MASTER}.next`]: 'new', [PLAN]: text });
  expect([documents.master(PLAN), read(PLAN)]).toEqual([text, text]);
});

it('drops a torn line before it adds to a log', () => {
  const { documents, read } = reopen({ [MASTER]: 'one\ntw', [PLAN]: 'one\n' });
  documents.append(PLAN, 'three\n');
  expect([documents.master(PLAN), read(PLAN)]).toEqual(['one\nthree\n', 'one\nthree\n']);
});
