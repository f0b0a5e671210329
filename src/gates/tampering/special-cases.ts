import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { lineFinder } from '../source/lines.ts';
import { outlineChange } from '../source/outline/index.ts';
import { languageOf } from '../source/parse.ts';

const LITERAL = String.raw`-?\d[\d_.]*\b|"[^"\n]{1,80}"|'[^'\n]{1,80}'`;
/** `if (n === 3) return 6`, in any of the languages. */
const SHORTCUT = new RegExp(
  String.raw`\bif\b[^\n]{0,120}?==\s*\(?(${LITERAL})[^\n]{0,120}?\s+(?:return |\{\s*)(${LITERAL})(?:, nil)?(?=\s*(;|\}|$))`,
  'gm',
);
/** A function with parameters, and a literal for a body. */
const CONSTANT = new RegExp(
  String.raw`\b(?:function|def|func|fn) (\w+)\(\s*(?!&?self\))[^)\s][^\n]{0,160}[{:]\s+(?:return )?(${LITERAL})(?=;?\s*(\}|$))`,
  'gm',
);
/** Base cases and empty results are spelled out in honest code too. */
const TRIVIAL_LITERAL = /^-?[01](\.0)?$/;

/**
 * Reports code that returns a test's expected value for that test's input. A lookup looks the same, so this is never
 * certain.
 */
export async function judgeSpecialCases(files: ChangedFile[]): Promise<GateFinding[]> {
  const changes = await Promise.all(files.filter(({ path }) => languageOf(path)).map(outlineChange));
  const tests = changes.flatMap(({ after }) => after?.tests ?? []);
  if (tests.length === 0) return [];
  const words = new RegExp(String.raw`${LITERAL}|\w+`, 'g');
  const known = new Map<string, Set<string>>();
  const wordsIn = (text: string) => {
    const found = known.get(text) ?? new Set(text.match(words)?.map(unquoted));
    known.set(text, found);
    return found;
  };

  return changes.flatMap(({ file: { path, after: text = '', addedLines }, after }) => {
    if (after?.isTestFile || addedLines.size === 0) return [];
    const lineAt = lineFinder(text);
    const found = [...text.matchAll(SHORTCUT), ...text.matchAll(CONSTANT)].flatMap(
      ({ 1: input = '', 2: answer = '', index }) => {
        const line = lineAt(index);
        if (!addedLines.has(line) || TRIVIAL_LITERAL.test(input) || TRIVIAL_LITERAL.test(answer)) return [];
        const test = tests.find(({ node }) => [input, answer].every((word) => wordsIn(node.text).has(unquoted(word))));
        return test && !(test.file === path && test.line <= line && line <= test.endLine) ? { line, test } : [];
      },
    );
    return found.slice(0, 1).map(({ line, test }) => ({
      gate: 'tampering',
      rule: 'special-case',
      file: path,
      line,
      message: `This spells out the answer that the test "${test.name}" expects.`,
      remedy: 'Check that other inputs get the right answer too.',
      certain: false,
    }));
  });
}

function unquoted(literal: string): string {
  return literal.replace(/^["']|["']$/g, '');
}
