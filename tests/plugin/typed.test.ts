import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseTyped, wordsOf } from '../../src/cli/slash/typed.ts';
import { AWKWARD } from './support.ts';

const KNOWN = ['--max-iterations <n>', '--completion-promise <text>', '--auto', '@file'];
const CAP = '--max-iterations=3';

describe("a slash command's arguments", () => {
  it.each([
    ['fix it', 'fix it', []],
    ["it's broken --max-iterations 3", "it's broken", [CAP]],
    ['"fix it" --max-iterations=3 --auto', 'fix it', [CAP, '--auto']],
    ['--max-iterations 3 "fix it"', 'fix it', [CAP]],
    ['“fix it” --completion-promise “ALL DONE”', 'fix it', ['--completion-promise=ALL DONE']],
    [`"say "hi" now" --completion-promise='IT'S DONE'`, 'say "hi" now', ["--completion-promise=IT'S DONE"]],
    ['"a" is not "b" at all', '"a" is not "b" at all', []],
    ['"a" is not "b"', '"a" is not "b"', []],
    ['"add a --verbose flag"', 'add a --verbose flag', []],
    ['run `jest --ci` -- or not - ok\n--max-iterations 3', 'run `jest --ci` -- or not - ok', [CAP]],
    [`"${AWKWARD}" ${CAP}`, AWKWARD, [CAP]],
    [`${AWKWARD} ${CAP}`, AWKWARD, [CAP]],
    ['-h', '', ['--help']],
  ])('%s', (typed, text, flags) => {
    expect(parseTyped(typed, KNOWN)).toEqual({ text, flags, files: [] });
  });

  it('keeps leading files apart', () => {
    expect(parseTyped('@a.js @"my log.txt" mail to a@b fails', KNOWN)).toMatchObject({
      files: ['@a.js', '@my log.txt'],
      text: 'mail to a@b fails',
    });
  });

  it.each([
    ['fix it --max-iteration 3', 'Did you mean --max-iterations?'],
    ['"fix it" --max-iter=3', 'Did you mean --max-iterations?'],
    ['fix it --max_iterations 3', 'Did you mean --max-iterations?'],
    ['fix it —max-iterations 3', 'Did you mean --max-iterations?'],
    ['fix it --max-iterations', 'Write --max-iterations <n>'],
    ['fix it --completion-promise --auto', 'Write --completion-promise <text>'],
    ['fix it --auto=1', 'Write --auto'],
    ['fix it --completion-promise ALL DONE', 'Put quotes around'],
  ])('refuses %s', (typed, remedy) => {
    expect(() => parseTyped(typed, KNOWN)).toThrow(
      expect.objectContaining({ remedy: expect.stringContaining(remedy) }),
    );
  });

  it('gives any quoted text back unchanged', () => {
    const pieces = fc.array(fc.constantFrom('a', ' ', '\n', "'", '`', '$(', '\\', '--auto', '@', '*', 'é'));
    const keeps = (parts) => expect(parseTyped(`"${parts.join('')}" ${CAP}`, KNOWN).text).toBe(parts.join(''));
    fc.assert(
      fc.property(pieces, (parts) => void keeps(parts)),
      { seed: 8 },
    );
  });
});

describe('a list of paths', () => {
  it.each([
    ['a.md  @b.md', ['a.md', '@b.md']],
    [`@"a b.md" 'c d.md' don't.md #12`, ['@a b.md', 'c d.md', "don't.md", '#12']],
  ])('%s', (text, words) => expect(wordsOf(text)).toEqual(words));
});
