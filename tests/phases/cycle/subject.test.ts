import { expect, it } from 'vitest';
import { DEFAULTS } from '../../../src/cli/options.ts';
import { fixSubject } from '../../../src/phases/cycle/subject.ts';

it.each([
  ['Totals are wrong.', 'fix: totals are wrong'],
  ['CSV export drops a row\n\nSince Tuesday.', 'fix: CSV export drops a row'],
  ['fix: `$(rm)` in {name}\u001b[2J', 'fix: `$(rm)` in {name}'],
  ['word '.repeat(40), `fix: ${'word '.repeat(13).trim()}…`],
  [`Customers get the wrong mail. We render ${'many '.repeat(9)}`, 'fix: customers get the wrong mail'],
  ['...', 'fix: a bug'],
])('makes a subject of %j', (what, subject) => {
  expect(fixSubject({ commitMessage: DEFAULTS.commit_message }, what)).toBe(subject);
});

it('follows a template that is meant for every type of commit', () => {
  expect(fixSubject({ commitMessage: 'APP-7 {type}(section-{number}): {name}' }, 'it')).toBe('APP-7 fix: it');
});
