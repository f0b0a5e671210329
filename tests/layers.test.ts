import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';

/** From the top. Folders on one line do not import each other. */
const LAYERS = [
  ['cli'],
  ['queue', 'follow'],
  ['ui'],
  ['phases'],
  ['loops', 'loopx'],
  ['runs'],
  ['land', 'github'],
  ['build'],
  ['reviewers'],
  ['gates'],
  ['agents', 'test-runners'],
  ['workspace'],
  ['plan', 'state'],
  ['system'],
];

const files = readdirSync('src', { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => join('src', name));
const importsOf = (file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)].map(([, path]) =>
    join(dirname(file), path),
  );
const graph = new Map(files.map((file) => [file, importsOf(file)]));
const folderOf = (file) => file.split('/')[1];
const depthOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));

describe('the source', () => {
  it('lies in known layers', () => {
    expect(files.filter((file) => depthOf(file) === -1)).toEqual([]);
    expect(graph.get('src/cli/program.ts')).toContain('src/cli/commands/status.ts');
  });

  it('imports only downwards', () => {
    const wrong = [...graph].flatMap(([file, imports]) =>
      imports
        .filter((other) => folderOf(other) !== folderOf(file) && depthOf(other) <= depthOf(file))
        .map((other) => `${file} -> ${other}`),
    );
    expect(wrong).toEqual([]);
  });

  it('builds without the run, its record or the branch', () => {
    const reached = new Set(['src/build/build.ts']);
    for (const file of reached) for (const other of graph.get(file)) reached.add(other);
    expect(reached).toContain('src/gates/green/index.ts');
    const forbidden = /^src\/(runs|land|phases)\/|^src\/state\/(record|session|questions|documents)\.ts$/;
    expect([...reached].filter((file) => forbidden.test(file))).toEqual([]);
  });

  it('has no import cycles', () => {
    const cycles = [];
    const cleared = new Set();
    const visit = (file, path) => {
      if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' -> '));
      else if (!cleared.has(file)) {
        for (const other of graph.get(file) ?? []) visit(other, [...path, file]);
        cleared.add(file);
      }
    };
    for (const file of files) visit(file, []);
    expect(cycles).toEqual([]);
  });
});
