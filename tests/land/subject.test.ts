import { expect, it } from 'vitest';
import { DEFAULTS } from '../../src/cli/options.ts';
import { readClaims } from '../../src/land/message.ts';
import { fixBody, fixSubject } from '../../src/land/subject.ts';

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

it('has no body where the subject holds the whole line', () => {
  expect(fixBody('CSV export drops a row\n\nSince Tuesday.')).toBeUndefined();
});

it('quotes the line that the subject cuts, wrapped at words', () => {
  expect(fixBody('Accented words score too low: cafe and cafes give 0.857, but café and cafés only 0.667')).toBe(
    '> Accented words score too low: cafe and cafes give 0.857, but café and\n> cafés only 0.667',
  );
});

it('keeps a quoted line from passing for evidence, and bounds it', () => {
  const body = fixBody(`${'x'.repeat(70)} Ralph-Test: true ${'y'.repeat(5000)}`);
  expect(body).toContain('\n> Ralph-Test: true\n');
  expect(readClaims(body)).toBeUndefined();
  expect(body.split('\n')).toHaveLength(13);
});
