import { describe, expect, it } from 'vitest';
import { parseIssue } from '../../src/plan/specs/issue.ts';
import { readItems } from '../../src/plan/specs/items.ts';
import { readSpec } from '../../src/plan/specs/read.ts';
import { copyOf, isOpen } from '../../src/plan/specs/spec.ts';
import { folder } from '../support/repository.ts';
import { FIXTURES } from './spec-fixtures.ts';

const read = (files, sources = Object.keys(files)) => readItems(readSpec(folder(files), sources));
const idsOf = (files) => read(files).items.map(({ id }) => id);
const resaved = (files, save) => Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)]));

describe.each(Object.entries(FIXTURES))('%s', (_, { source, files, open, done, checks = [], exempt = [] }) => {
  it('gives its ids and done marks', () => {
    const { items } = read(files, [source]);
    const ids = (choose) => items.filter(choose).map(({ id }) => id);
    expect(ids((item) => isOpen(item) && item.weight !== 'check')).toEqual(open);
    expect(ids(({ exemption }) => exemption)).toEqual(exempt);
    expect(ids(({ isDone }) => isDone)).toEqual(done);
    expect(ids(({ weight }) => weight === 'check')).toEqual(checks);
  });

  it('is the same spec when saved on Windows, with space at the ends of its lines', () => {
    const save = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', ' \r\n')}\r\n`, 'utf16le');
    expect(read(resaved(files, save), [source])).toEqual(read(files, [source]));
  });

  it('keeps its normalized text when all is ticked, and not when a word changes', () => {
    const tick = (text) => text.replaceAll('[ ]', '[x]').replaceAll('false', 'true').replaceAll('"pending"', '"done"');
    const { normalizedText } = read(files, [source]);
    expect(read(resaved(files, tick), [source]).normalizedText).toBe(normalizedText);
    const reword = (text) => text.replace(/book|Loans|loan|week/, 'thing');
    expect(read(resaved(files, reword), [source]).normalizedText).not.toBe(normalizedText);
  });
});

describe('ids', () => {
  it.each([
    ['- **FR-001:** a\n- __NFR-2__ – b\nREQ-AUTH-01: c\n### US-7: d\n', ['FR-001', 'NFR-2', 'REQ-AUTH-01', 'US-7']],
    ['- OPS-7: a\n- OPS-8: b\n', ['OPS-7', 'OPS-8']],
    ['- UTF-8: a\n- UTF-16: b\n- P1: c\n- P2: d\n- FR-001 is only mentioned\n', []],
    ['~~~\n```\n- [ ] a\n~~~\n- [ ] b\n  ```\n  - [ ] c\n  ```\n', ['b']],
    ['- [ ] Same\n- [ ] same\n- [ ] Завести книгу\n', ['same', 'same~b', 'завести-книгу']],
    ['### Task\u00a01: a\n\u001b[31m- [ ] b\u001b[0m\n', ['task-1']],
    ['### Task 1: only prose\n\nWords.\n', []],
  ])('in %j are %j', (text, ids) => expect(idsOf({ 'a.md': text })).toEqual(ids));

  it('that two files share are told apart', () => {
    expect(idsOf({ 'a.md': '- FR-001: a\n', 'b.md': '- FR-001: b\n' })).toEqual(['FR-001', 'FR-001~b']);
  });

  it('of further task-master tags carry their tag', () => {
    const tags = { master: { tasks: [{ id: 1 }] }, next: { tasks: [{ id: 1, subtasks: [{ id: 2 }] }] } };
    expect(idsOf({ 'tasks.json': JSON.stringify(tags) })).toEqual(['1', 'next:1', 'next:1.2']);
  });

  it('on stdin are found by the look of the text', () => {
    const ids = (text) => readItems([copyOf('stdin', text)]).items.map(({ id }) => id);
    expect(ids(FIXTURES['prd.json'].files['prd.json'])).toContain('US-002');
    expect(ids(FIXTURES["ralphy's YAML"].files['tasks.yaml'])).toContain('lend-books');
    expect(ids('{{name}} is a placeholder.')).toEqual([]);
  });
});

it.each([
  ['a.json', '{\n  "tasks": [\n    {"id": 1},\n  ]\n}\n', /a\.json, line 4: the JSON is not valid/],
  ['a.json', '{\n  "tasks": [\n    {"id": 1}\n    {"id": 2}\n  ]\n}\n', /line 4: the JSON/],
  ['a.json', '{\n  "a": "b,\n  "c": 1\n}\n', /line 2: the JSON/],
  ['a.json', '{\n  "tasks": [\n    {"id": 1}\n', /line 3: the JSON/],
  ['a.json', '{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> b\n}\n', /line 2: a merge conflict/],
  ['a.md', '# A\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> b\n', /line 3: a merge conflict/],
  [
    'a.json',
    '{"userStories": [\n{"id": "US-1"},\n{"id": "US-1"}\n]}\n',
    /line 3: userStories\[1\]\.id repeats the id US-1/,
  ],
  [
    'a.json',
    '{"userStories": [\n\t{"id": "US-1",\n\t"passes": "soon"}\n]}\n',
    /line 3: .*passes must be true or false/,
  ],
  ['a.json', '{"project": "a",\n"userStories": 3}\n', /line 2: userStories must be a list/],
  ['a.yaml', 'tasks:\n  - title: a\n  - completed: false\n', /line 3: tasks\[1\] needs an id or a title/],
  ['a.yaml', 'tasks:\n  - title: a\n   completed: [\n', /line 3: the YAML is not valid/],
  ['a.md', '# A\n\n```js\nx\n\n- **FR-001**: hidden\n', /line 3: this code fence is never closed/],
])('refuses %s with %j', (name, text, message) => expect(() => read({ [name]: text })).toThrow(message));

describe('sources', () => {
  it('are refused where a folder has no documents, or all are too large together', () => {
    expect(() => read({ 'a/b.png': 'x' }, ['a'])).toThrow('The folder a holds no spec');
    const large = 'word '.repeat(600_000);
    expect(() => read({ 'a.md': large, 'b.md': large })).toThrow('the limit is 5 MB');
  });

  it('that are gone are taken from the kept copy', () => {
    const kept = readSpec(folder({ 'a.md': 'A', 'b.md': 'B' }), ['a.md', 'b.md']);
    const texts = readSpec(folder({ 'b.md': 'New' }), ['a.md', 'b.md'], kept).map(({ text }) => text);
    expect(texts).toEqual(['A\n', 'New\n']);
  });

  it.each([
    ['12', '#12', ['12']],
    ['#12', '#12', ['12']],
    ['o/r#12', 'o/r#12', ['12', '--repo', 'o/r']],
    ['https://github.com/o/r/issues/12#issuecomment-3', 'o/r#12', ['https://github.com/o/r/issues/12']],
    ['12.md', undefined, undefined],
  ])('%s is the issue %s', (typed, name, args) => expect({ ...parseIssue(typed) }).toEqual({ name, args }));
});
