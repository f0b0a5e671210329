/** A small spec in each format, about a lending library, with the ids that are open, done, and left to a person. */

const FENCE = '```';
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const SPEC_KIT_SPEC = `# Feature Specification: Loans

**Feature Branch**: \`001-loans\`
**Status**: Draft

<!--
- **FR-000**: a line of the template
-->

### User Story 1 - Borrow a book (Priority: P1)

1. **Given** a book on the shelf, **When** a member borrows it, **Then** it is due in 21 days

## Requirements

- **FR-001**: A loan MUST be due 21 days after it starts,
  not counting the day itself.
- **FR-002**: A member MUST NOT hold more than five books.
- **CQ-001**: Dates MUST be free of time zones.
- SHA-256: the digest of a member's card.

## Success Criteria

- **SC-001**: Nine in ten members borrow without help.

## Out of Scope

- **FR-009**: Fines.
`;

const SPEC_KIT_TASKS = `# Tasks: Loans

## Phase 1: Setup

- [X] T001 Create the package

## Phase 2: User Story 1

- [ ] T002 [P] [US1] Work out due dates in src/due.js
- [ ] T003 [US1] Enforce the limit in src/limit.js
- [ ] T004 Manually verify the receipt on the desk's printer

## Dependencies & Execution Order

- T003 follows T002

| T002 | T003 |

${FENCE}bash
- [ ] T099 an example
${FENCE}
`;

const KIRO_REQUIREMENTS = `# Requirements Document

## Introduction

1. Members borrow books.

### Requirement 1: Due dates

**User Story:** As a member, I want to know when a book is due.

#### Acceptance Criteria

1. WHEN a loan starts THEN the system SHALL set it due in 21 days
2. WHEN that day is a Sunday THEN the system SHALL choose Monday

### Requirement 2: Limits

#### Acceptance Criteria

1. WHEN a member holds five books THEN the system SHALL refuse a sixth
1. WHEN a book comes back THEN the system SHALL allow another
`;

const KIRO_TASKS = `# Implementation Plan

- [ ] 1. Due dates
  - [x] 1.1. Add 21 days
    - _Requirements: 1.1_



  - [ ] 1.2 Skip Sundays


    - Use the ISO weekday
    - _Requirements: 1.2_
- [ ]* 2. Limits
  - _Requirements: 2.1, 2.2_
- [ ] 3. Notices
`;

const OPENSPEC_DELTA = `## ADDED Requirements

### Requirement: Renew a loan
The system SHALL extend a loan by 21 days.

#### Scenario: Renewed in time
- **WHEN** a loan is renewed before it is due
- **THEN** it is due 21 days later
`;

const RALPHEX = `# Reservations

## Context

- [ ] a box outside any task

## Implementation Steps

### Task 1: The queue

**Files:**
- Create: \`src/queue.js\`

- [x] write it
- [x] run \`npm test\`

### Task 2: Notices

- [x] write them
- [ ] run \`npm test\`

### Iteration 3: Expiry

- [ ] drop a reservation after a week
`;

const PLAIN_PRD = `<PRD>
# Overview
A lending library, with text in UTF-8.

# Roadmap
## Phase 1: Loans
1. Borrowing
2. Returning, after borrowing

- S3: where covers are kept

${FENCE}
# A prompt
- [ ] not a task
- **FR-001**: not a requirement
${FENCE}
</PRD>
`;

const story = (id, title, passes, ...acceptanceCriteria) => ({ id, title, acceptanceCriteria, priority: 1, passes });
const task = (id, title, status, subtasks = []) => ({ id, title, status, dependencies: [], subtasks });
const TASKS = [
  task(1, 'Shelves', 'done', [task(1, 'Labels', 'pending')]),
  task(2, 'Loans', 'in-progress', [task(1, 'Due dates', 'done'), task(2, 'Limits', 'pending')]),
  task(3, 'Fines', 'cancelled'),
  task(4, 'Renewals', 'pending'),
];
const TASK_MASTER = { open: ['2', '2.2', '4'], done: ['1', '1.1', '2.1'], exempt: ['3'] };

export const FIXTURES = {
  'a spec-kit folder': {
    source: 'specs/001-loans',
    files: {
      'specs/001-loans/spec.md': SPEC_KIT_SPEC,
      'specs/001-loans/tasks.md': SPEC_KIT_TASKS,
      'specs/001-loans/plan.md': '# Plan\n\n- FR-001: see src/due.js\n',
      'specs/001-loans/checklists/requirements.md': '- [ ] No implementation details\n',
      'specs/001-loans/contracts/api.yaml': 'openapi: 3.1.0\n',
    },
    open: ['FR-001', 'FR-002', 'CQ-001', 'T002', 'T003'],
    done: ['T001'],
    checks: ['SC-001', 'T004'],
    exempt: ['FR-009'],
  },
  'a Kiro folder': {
    source: '.kiro/specs/loans',
    files: {
      '.kiro/specs/loans/requirements.md': KIRO_REQUIREMENTS,
      '.kiro/specs/loans/design.md': '# Design\n\n- [ ] an idea\n',
      '.kiro/specs/loans/tasks.md': KIRO_TASKS,
    },
    open: ['1.2', '2.1', '2.2', 'task-1', 'task-1.2', 'task-3'],
    exempt: ['task-2'],
    done: ['1.1', 'task-1.1'],
  },
  'an OpenSpec change': {
    source: 'openspec/changes/renew',
    files: {
      'openspec/changes/renew/proposal.md': '## Why\n\nMembers read slowly.\n',
      'openspec/changes/renew/specs/loans/spec.md': OPENSPEC_DELTA,
      'openspec/changes/renew/tasks.md': '## 1. Core\n\n- [x] 1.1 Store the date\n- [ ] 1.2 Add renew()\n',
    },
    open: ['Renew a loan', '1.2'],
    done: ['1.1'],
  },
  'prd.json': {
    source: 'prd.json',
    files: {
      'prd.json': json({
        project: 'Library',
        userStories: [
          story('US-001', 'List books', true, 'Sorted by title'),
          story('US-002', 'Borrow a book', false, 'Due in 21 days', 'Verify in browser that the badge shows'),
        ],
      }),
    },
    open: ['US-002'],
    done: ['US-001'],
    checks: ['US-002.2'],
  },
  "task-master's tasks.json": {
    source: 'tasks.json',
    files: { 'tasks.json': json({ master: { tasks: TASKS, metadata: { updated: '2025-01-01' } } }) },
    ...TASK_MASTER,
  },
  "task-master's older tasks.json": {
    source: 'tasks.json',
    files: { 'tasks.json': json({ meta: { projectName: 'Library' }, tasks: TASKS }) },
    ...TASK_MASTER,
  },
  'a ralphex plan': {
    source: 'plan.md',
    files: { 'plan.md': RALPHEX },
    open: ['task-2', 'iteration-3'],
    done: ['task-1'],
  },
  'a checklist': {
    source: 'TODO.md',
    files: { 'TODO.md': '# To do\n\n- [x] List the books\n* [ ] Lend a book to a café\n- [ ] 404 page\n' },
    open: ['lend-a-book-to-a-cafe', '404-page'],
    done: ['list-the-books'],
  },
  "ralphy's YAML": {
    source: 'tasks.yaml',
    files: {
      'tasks.yaml': `tasks:
  shelves:
    - title: List books
      completed: true
  loans:
    - title: Lend books
      completed: false
      parallel_group: 1
`,
    },
    open: ['lend-books'],
    done: ['list-books'],
  },
  'a plain PRD': { source: 'prd.txt', files: { 'prd.txt': PLAIN_PRD }, open: [], done: [] },
};
