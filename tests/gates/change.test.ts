import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changedFile, readChange } from '../../src/gates/change.ts';
import { Git } from '../../src/system/git/git.ts';
import { commit, repository } from '../support/repository.ts';

const PARSE = 'export function parse(text) {\n  // TODO\n  return text.split(",");\n}\n';
const PRINT = 'export function print(items) {\n  return items.join(",");\n}\n';

async function change(before, after) {
  const root = repository(before);
  commit(root, after);
  const files = await readChange(new Git(root), 'HEAD~', 'HEAD');
  return Object.fromEntries(files.map((file) => [file.path, { ...file, addedLines: [...file.addedLines] }]));
}

test('a renamed file shows as deleted and added, and only its edits are added lines', async () => {
  const edited = `${PARSE.replace('(text)', '(line)').replace('text.', 'line.')}${PRINT}`;
  expect(await change({ 'a.js': PARSE + PRINT }, { 'a.js': null, 'b.ts': edited })).toMatchObject({
    'a.js': { status: 'deleted', before: PARSE + PRINT, addedLines: [] },
    'b.ts': { status: 'added', before: undefined, renamedFrom: 'a.js', addedLines: [1, 3] },
  });
});

test('a renamed binary is known by its content', async () => {
  const bytes = Buffer.from([0, 1, 2, 255, 0, 0, 0, 0]);
  expect(await change({ 'a.bin': bytes }, { 'a.bin': null, 'b.bin': bytes })).toMatchObject({
    'b.bin': { after: undefined, size: 8, renamedFrom: 'a.bin' },
  });
});

test('code that moves to another file, or within its own, is not added', async () => {
  const files = await change(
    { 'a.js': PARSE + PRINT, 'b.js': 'let b;\n', 'c.js': `${'let c;\n'.repeat(9)}let lastOfAllDeclarations;\n` },
    {
      'a.js': PRINT,
      'b.js': `let b;\nlet fresh;\n${PARSE}`,
      'c.js': `let lastOfAllDeclarations;\n${'let c;\n'.repeat(9)}`,
    },
  );
  expect([files['b.js'].addedLines, files['c.js'].addedLines]).toEqual([[2], []]);
});

test('a link is known by where it points', async () => {
  const root = repository({ 'a.js': PRINT });
  symlinkSync('../elsewhere.js', join(root, 'b.js'));
  commit(root, { 'a.js': PARSE });
  const files = await readChange(new Git(root), 'HEAD~', 'HEAD');
  expect(files.map(({ linkTarget }) => linkTarget)).toEqual([undefined, '../elsewhere.js']);
});

test('a copy is added, and so is a second use of what moved', async () => {
  const files = await change({ 'a.js': PARSE + PRINT }, { 'a.js': PRINT, 'b.js': PARSE.repeat(2), 'c.js': PRINT });
  expect(files['b.js'].addedLines).toEqual([5, 6, 7, 8, 9]);
  expect(files['c.js'].addedLines).toEqual([1, 2, 3, 4]);
});

test('a short line does not move: it repeats by chance', async () => {
  const files = await change({ 'a.py': 'a\npass\n', 'b.py': 'b\n' }, { 'a.py': 'a\n', 'b.py': 'b\npass\n' });
  expect(files['b.py'].addedLines).toEqual([2]);
});

test('indenting adds no line, and a rewrite too large to diff still keeps its old lines', () => {
  expect([...changedFile('a.js', 'a\nb\n', '  a\n  b\nc\n').addedLines]).toEqual([3]);
  const lines = (name) => Array.from({ length: 800 }, (_, index) => `${name}${index}\n`).join('');
  const { addedLines } = changedFile('a.js', `${lines('a')}// kept\n`, `${lines('b')}// kept\n`);
  expect([addedLines.size, addedLines.has(801)]).toEqual([800, false]);
});
