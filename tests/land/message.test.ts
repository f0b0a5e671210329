import { expect, it } from 'vitest';
import { writeBody } from '../../src/land/body.ts';
import { traceRunCommits } from '../../src/land/history.ts';
import { readClaims } from '../../src/land/message.ts';
import { changeSubject, sectionSubject } from '../../src/land/subject.ts';
import { Git } from '../../src/system/git/git.ts';
import { commit, git, repository } from '../support/repository.ts';

it.each([
  [undefined, { kind: 'chore' }, 'feat(section-02): api'],
  [undefined, { kind: 'chore', type: 'docs' }, 'docs(section-02): api'],
  [undefined, { type: 'refactor', breaking: true }, 'refactor(section-02)!: api'],
  ['{type}: {name}', { kind: 'chore' }, 'chore: api'],
  ['{type}: {name}', { type: 'fix', breaking: true }, 'fix!: api'],
  ['APP-7 {section}', { type: 'fix', breaking: true }, 'APP-7 section-02-api'],
])('with the template %s, gives a section %j its subject', (commitMessage, section, subject) => {
  expect(sectionSubject({ commitMessage }, 'section-02-api', { name: 'api', ...section })).toBe(subject);
});

it("puts a change's ! after the template's scope", () => {
  expect(changeSubject({ commitMessage: '{type}(app): {name}' }, 'feat!: drop v1', '', 'feat')).toBe(
    'feat(app)!: drop v1',
  );
});

it.each([
  ['Adds it.\n\n- one\n- two', 'Adds it.\n\n- one\n- two'],
  ['Ralph-Test: true', '> Ralph-Test: true'],
  [`${'x'.repeat(70)} Co-authored-by: A <a@b>`, `> ${'x'.repeat(70)}\n> Co-authored-by: A <a@b>`],
  ['BREAKING CHANGE: all', '> BREAKING CHANGE: all'],
  ['This reverts commit 1234567.', '> This reverts commit 1234567.'],
  ['It fixes #12 [skip ci]\u001b[2J', 'It fixes issue #12 (skip ci)'],
])('keeps %j as text in a body', (text, body) => {
  expect(writeBody(text)).toBe(body);
  expect(readClaims(body)).toBeUndefined();
});

it('sees a revert under any message, a revert of that, and no claim in a quote', async () => {
  const root = repository({ 'a.txt': 'a\n' });
  const made = commit(root, { 'b.txt': 'b\n' }, 'feat: b\n\nRalph-Run: r1\nRalph-Section: b');
  commit(root, { 'c.txt': 'c\n' }, 'docs: c\n\n> Ralph-Run: r1');
  const trace = () => traceRunCommits(new Git(root), 'r1', 'HEAD');
  expect(await trace()).toEqual([{ commit: made, subject: 'feat: b', section: 'b', revertedBy: undefined }]);
  const revert = commit(root, { 'b.txt': null }, 'Drop b');
  expect(await trace()).toMatchObject([{ revertedBy: revert }]);
  git(root, 'revert', '--no-edit', 'HEAD');
  expect(await trace()).toMatchObject([{ revertedBy: undefined }]);
});
