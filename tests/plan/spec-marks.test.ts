import { describe, expect, it } from 'vitest';
import { refuseFinished } from '../../src/plan/specs/finished.ts';
import { readItems } from '../../src/plan/specs/items.ts';
import { describeSpec } from '../../src/plan/specs/read.ts';
import { copyOf } from '../../src/plan/specs/spec.ts';

const filesOf = (spec) =>
  Object.entries(typeof spec === 'string' ? { 'a.md': spec } : spec).map(([name, text]) => ({
    source: name,
    name,
    text,
  }));
/** Such as `FR-1, FR-2 done, FR-3 deferred`. */
const states = (spec) =>
  readItems(filesOf(spec))
    .items.map(({ id, isDone, exemption }) => [id, isDone ? 'done' : exemption].filter(Boolean).join(' '))
    .join(', ');
const cases = (title, rows) => it.each(rows)(`${title} %j`, (spec, expected) => expect(states(spec)).toBe(expected));
const json = (value) => ({ 'a.json': JSON.stringify(value) });

cases('any mark but a tick is open:', [
  ['- [x] 1.1 Lend\n- [>] 1.2 Renew\n', '1.1 done, 1.2'],
  ['- [!] a\n- [?] b\n- [-] c\n- [🚧] d\n- [❌] e\n- [] f\n- [✅] g\n- [ X ] h\n', 'a, b, c, d, e, f, g done, h done'],
  ['- [x] a\n  - [US1] a detail\n- [WIP] b\n- [in progress] c\n- [docs](x.md)\n', 'a done, b, c'],
  ['- [1] A footnote\n- [Draft] A tag\n- [x](x.md)\n[a]: b.md\n', ''],
  ['☐ a\n☒ b\n[ ] c\n- [x]d\n> - [ ] e\n1. [ ] f\n', 'a, b done, c, d done, e, f'],
  ['- ✅ FR-001: a\n', 'FR-001'],
]);

cases('exports and keyboards change nothing:', [
  ['* **FR\\-001:** a  \n* \\[x\\] T002 b  \n- [ ] 1\\.2 c\n- [x] ~~1.3 d~~\n', 'FR-001, T002 done, 1.2, 1.3 done'],
  ['### **Task 1: a** {#task-1}\n\n- [ ] b\n', 'task-1'],
  ['- [ ]  **FR‑001**&nbsp;a\n- \u200bFR–002 — b\n', 'FR-001, FR-002'],
  ['－　ＦＲ－００１：本を貸す\n・【FR-002】返す\n- ［ｘ］ 1.1 登録\n', 'FR-001, FR-002, 1.1 done'],
  ['FR-001\tThe desk lends.\n• FR-002 It renews.\n- FR-003 (P1): c\n', 'FR-001, FR-002, FR-003'],
  [
    '- I18N-01: a\n- RENDER-V2-01: b\n- 要件-001: c\n- AC-01-1: d\n- AC-01-2: e\n',
    'I18N-01, RENDER-V2-01, 要件-001, AC-01-1, AC-01-2',
  ],
  ['UX-DR1: a\nUX-DR2: b\nUX-DR3: c\n- MP3: d\n- MP4: e\n', 'UX-DR1, UX-DR2, UX-DR3'],
  ['```markdown\n# A\n\n- FR-001: a\n```\n', 'FR-001'],
  ['```\n- FR-001: a\n```\n- FR-002: b\n```\n- FR-003: c\n```\n', 'FR-002'],
]);

const V1 = '## v1 Requirements\n\n- [ ] **A-01**: a\n\n';
cases('what is not asked for now is not open:', [
  [`${V1}## v2 Requirements\n\nDeferred to a later release.\n\n### Fines\n\n- **B-01**: b\n`, 'A-01, B-01 deferred'],
  [`${V1}## v2 Requirements\n\n- [ ] **B-01**: b\n\n## Also\n\n- C-01: c\n`, 'A-01, B-01 deferred, C-01'],
  ['## v1 要件\n- [ ] A-01: a\n## v2 要件\n- B-01: b\n', 'A-01, B-01 deferred'],
  ['## ADDED Requirements\n### Requirement: a\n## REMOVED Requirements\n### Requirement: b\n', 'a, b to be removed'],
  ['- [ ]* 1. Tests\n  - [ ] 1.1 More\n- [ ] 2. *Real* work\n', '1 optional, 1.1 optional, 2'],
  ['## 7. Future work\n- FR-1: a\n## Export (optional)\n- FR-2: b\n', 'FR-1 deferred, FR-2 optional'],
  ['**Out of scope:**\n- FR-1: a\n\nIn scope:\n- FR-2: b\n', 'FR-1 out of scope, FR-2'],
  ['# A\n\nNon-goals\n---------\n\n### Far\n#### Down\n- FR-1: a\n', 'FR-1 out of scope'],
  ['- FR-1 (optional): a\n- FR-2: b [DEFERRED]\n- ~~FR-3: c~~\n', 'FR-1 optional, FR-2 deferred, FR-3 cancelled'],
  ['### Task 1: a\n- [x] b\n- [ ]* c\n', 'task-1 done'],
]);

cases('what only sounds so is open:', [
  ['## Deferred payments\n- FR-1: a\n## Optional fields\n- FR-2: a phone (optional)\n', 'FR-1, FR-2'],
  ['## Goals and non-goals\n- FR-1: a\n## Jobs\nDeferred jobs run at night.\n- FR-2: b\n', 'FR-1, FR-2'],
  ['## v1 API\n- FR-1: a\n## v2 API\n- FR-2: b\n', 'FR-1, FR-2'],
  ['## v2 Requirements\n- FR-1: a\n', 'FR-1'],
  ['## v1 Requirements\n- [x] A-01: a\n## v2 Requirements\n- [ ] B-01: b\n', 'A-01 done, B-01'],
  ['- [ ] ~~Lend~~ Renew\n', 'lend-renew'],
]);

const kiro = (word, story, label, number = (n) => `${n}. `) =>
  [1, 2]
    .map((n) => `### ${word}${n}\n\n**${story}** x\n\n#### ${label}\n\n${number(1)}a\n${number(2)}b\n${number(3)}c\n`)
    .join('\n');
const ALL = '1.1, 1.2, 1.3, 2.1, 2.2, 2.3';
cases("Kiro's criteria go by their shape:", [
  [kiro('要件', 'ユーザーストーリー:', '受入基準'), ALL],
  [kiro('需求 ', '用户故事：', '验收标准', (n) => `${n}、`), ALL],
  [kiro('Anforderung ', 'User Story:', 'Akzeptanzkriterien', (n) => `${n}\\. `), ALL],
  [
    { 'requirements.md': '### 要件１：貸出\n#### 受入基準\n1. a\n#### 備考\n- b\n### 要件２\n#### 受入基準\n1. c\n' },
    '1.1, 2.1',
  ],
  ['### Requisito 1\n**Criterios:**\n1. WHEN a THEN b\n', '1.1'],
  ['### Requirement 1\n#### Acceptance Criteria\n1.1 a\n1.2 b\n#### Notes\n1. c\n', '1.1, 1.2'],
  [kiro('Phase ', 'Goal:', 'Steps'), ''],
  ['## Chapter 1\n### Setup\n1. a\n2. b\n', ''],
]);

it.each([
  ['- [x] 1. a\n  - _Requirements: 1.2, 2.1_\n- [ ] 2. b\n  - _Requirements: 1.1-1.3_\n', '2.1'],
  ['- [x] 1. a\n  - _Requirements: 1.2–2.1_\n', '1.2 1.3 2.1'],
  [
    '- [x] 1. a\n  - _Requirements: 1-2_\n- [ ] 2. b\n  - **Validates: Requirements 2.2 to 2.3**\n  - _Requirements: 2.2-3_\n',
    '1.1 1.2 1.3 2.1',
  ],
  ['- [x] 1. a\n  - _要件： 1.1〜1.2、2.3_\n  - _依存: 2.1_\n', '1.1 1.2 2.3'],
  ['- [x] 1. a\n  - _Requirements: 1.1_\n  - [ ] 1.1 b\n', ''],
  ['- [x] 1. a\n  - _Requirements: 1.1_\n- [ ]* 2. b\n  - _Requirements: 1.1, 1.2_\n', '1.1'],
])('the tasks %j deliver the criteria %j', (tasks, delivered) => {
  const { items } = readItems(filesOf({ 'requirements.md': kiro('要件', 'S:', '基準'), 'tasks.md': tasks }));
  expect(items.flatMap(({ id, isDone }) => (isDone && /^\d/.test(id) ? id : [])).join(' ')).toBe(delivered);
});

const NFR = '## Requirements\n\nNFR1: A search takes under a second.\n\n';
cases('an id that comes again:', [
  [`${NFR}## Epic 1: Search\n\n- NFR1: must hold for 10,000 books\n`, 'NFR1'],
  [`${NFR}## Coverage\n\nNFR1-3: Epic 1\n`, 'NFR1'],
  [`${NFR}### Map\n\nNFR1: Epic 1 - Speed\n`, 'NFR1'],
  [`${NFR}## エピック 1\n\nNFR1: 速い\n`, 'NFR1'],
  [{ 'prd.md': NFR, 'epics.md': '## Inventory\n\nNFR1: Quick searches.\n' }, 'NFR1'],
  ['## Tasks\n- [x] T001 a\n## Order\n- T001: before all else\n', 'T001 done'],
  ['## Story 1\n- AC-1: lends\n## Story 2\n- AC-1: renews\n', 'AC-1, AC-1~b'],
  ['## Login\n- FR-1: lets in\n## Signup\n- FR-1: registers\n', 'FR-1, FR-1~b'],
  ['- FR-1: lends\n- FR-1: renews\n', 'FR-1, FR-1~b'],
  ['## Out of scope\n- FR-1: fines\n## Epic 1\n- FR-1: loans\n', 'FR-1 out of scope, FR-1~b'],
]);

it('keeps the rest of a requirement that is wrapped with no indent', () => {
  const { items } = readItems(filesOf('FR-1: A loan is\ndue in\n21 days.\nFR-2: b\n\nOther words.\n'));
  expect(items.map(({ text }) => text)).toEqual(['A loan is\ndue in\n21 days.', 'b']);
});

it('keeps the words of a mention', () => {
  const [{ text }] = readItems(filesOf(`${NFR}## Epic 1\n\nNFR1: for 10,000 books\n`)).items;
  expect(text).toBe('A search takes under a second.\nfor 10,000 books');
});

cases('task lists are read as their tools write them:', [
  [
    json({ tasks: [{ id: 1, acceptanceCriteria: '- a\n- b', subtasks: [{ id: 1, status: 'done' }, { id: 1 }] }] }),
    '1, 1.1 done, 1.1~b',
  ],
  [
    json({ tasks: [{ id: 1, details: ['a'], testStrategy: { unit: 'b' }, subtasks: null, status: 'deferred' }] }),
    '1 deferred',
  ],
  [
    json([
      { description: 'Lend a book', steps: ['Scan'], passes: true },
      { description: 'Renew it', passes: false },
    ]),
    'lend-a-book done, renew-it',
  ],
  [
    json({
      features: [
        { id: 'F1', passes: 1 },
        { id: 'F2', passes: 'no' },
      ],
    }),
    'F1 done, F2',
  ],
  [{ stdin: '[{"description": "Lend", "passes": false}]' }, 'lend'],
  [json([{ id: 1, title: 'A sample record', completed: false }]), ''],
  [
    json({
      tasks: [
        { id: 1, status: 'Done.' },
        { id: 2, status: 'ｄｏｎｅ' },
        { id: 3, status: 'not done' },
      ],
    }),
    '1 done, 2 done, 3',
  ],
  [json({ approvals: { tasks: { approved: true } } }), ''],
]);

describe('a finished spec', () => {
  const refuse = (spec) => () => refuseFinished(filesOf(spec));

  it.each([
    '# Plan\n\nWe lend books.\nIt was agreed in May.\n\n- [x] Lend\n- [x] Renew\n',
    `# Plan\n\n${'Some prose.\n'.repeat(30)}\n### Task 1: Lend\n\n- [x] Write it\n`,
    '- [x] 1. Lend\n- [ ]* 2. More tests\n',
  ])('is refused: %j', (spec) => expect(refuse(spec)).toThrow('nothing to build'));

  it.each([
    '# Loans\n\nLend books for three weeks.\n\n- [x] Agreed with the desk\n',
    '- [x] 1.1 Lend\n- [>] 1.2 Renew\n',
    '## REMOVED Requirements\n### Requirement: Fines\n',
    'Lend books.\n\n## Out of scope\n- FR-1: Fines\n',
    { 'new.md': 'Add fines.\n', 'old.md': '- [x] 1.1 Lend\n' },
  ])('is not %j', (spec) => expect(refuse(spec)).not.toThrow());

  it('is no issue whose form was ticked', () => {
    const issue = copyOf('#7', '- [x] I searched\n- [x] I read the docs\n\nPlease add fines.\n');
    expect(() => refuseFinished([issue])).not.toThrow();
  });
});

it.each([
  [`${V1}- [x] A-02: b\n## v2 Requirements\n- B-01: c\n`, 'info', 'Read a.md: 1 open, 1 done, 1 deferred (B-01).'],
  [
    'Lend books.\n\n1. One\n2. Two\n- UTF-8\n- P1: a\n- P2: b\n',
    'info',
    'Read a.md: no requirement ids or checkboxes.',
  ],
  ['- FR-1: a\n- FR-2: b\n\n| FR-1 | x |\n| FR-2 | y |\n', 'info', 'Read a.md: 2 open, 0 done.'],
  ['| FR-1 | a |\n| FR-2 | b |\n', 'warning', 'a.md has FR-1, FR-2 in a table.'],
  ['A\n```\nFR1: a\nFR2: b\n```\n', 'warning', 'a.md has FR1, FR2 in a code fence.'],
  ['- req_1 lends\n- req_2 renews\n', 'warning', 'a.md has req_1, req_2 in a form that is not read.'],
  ['- It SHALL lend\n- It SHALL renew\n', 'warning', 'a.md lists 2 requirements with no ids.'],
  ['- [ ] a\n### Task 1: b\n- [ ] c\n', 'warning', 'a.md has 1 open box outside its tasks.'],
  [json({ work: [{ title: 'a', status: 'open' }] }), 'warning', 'a.json has a list in a form that is not read.'],
])('says what it read of %j', (spec, level, text) => {
  expect(describeSpec(filesOf(spec))).toEqual({ level, text: expect.stringContaining(text) });
});

it.each([
  ['a.json', '['.repeat(2 ** 20), 'nested more than 100 levels'],
  ['a.yaml', '['.repeat(2 ** 20), 'nested more than 100 levels'],
  [
    'a.md',
    Array.from({ length: 200 }, (_, depth) => `${' '.repeat(depth)}- [ ] a\n`).join(''),
    'line 102: it is nested',
  ],
  ['a.md', '- [ ] a\n'.repeat(20_001), 'the limit is 20000 requirements and tasks'],
  ['a.json', '{"tasks":\u00a0[]}', 'no-break space'],
  ['a.json', '{"a": NaN}', 'NaN needs double quotes'],
  ['a.json', '{“tasks”: []}', 'curly quotes'],
  ['a.yaml', 'tasks:\n  - title:\u00a0a\n', 'no-break space'],
])('refuses a %s past a limit or with a slip (%#)', (name, text, cause) =>
  expect(() => states({ [name]: text })).toThrow(cause),
);
