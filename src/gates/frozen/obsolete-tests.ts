import { type ChangedFile, linesAddedTo } from '../change.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { belongsToTests } from '../source/file-kinds.ts';
import { type FoundTest, outlineChange } from '../source/outline/index.ts';
import { isEdited, pairTests } from '../source/outline/pairing.ts';
import { languageOf } from '../source/parse.ts';
import { callOf } from '../source/tree/calls.ts';
import { numberOf, stringOf } from '../source/tree/literals.ts';
import { field, walk } from '../source/tree/tree.ts';

const NAME = /[A-Za-z_$][\w$]{2,}/g;
const DEFINITION =
  /\b(?:function\*?|class|def|func(?: \([^)]*\))?|fn|struct|enum|trait|interface|type|export const|const(?= [A-Z]))\s+([\w$]+)|\b(?:exports|prototype)\.([\w$]+) =|^\s+(?:(?:async|static|get|public|[\w<>[\]]+) )*([\w$]+) ?\([^()]*\)[^;(]*\{$/gm;
const KEYWORD = /^(for|while|switch|catch|function|with|return|constructor)$/;
const ASSERTS = /^(assert|expect|require|pytest|t$)/i;
const MOSTLY = 0.6;

/**
 * Whether a removed test names a definition, an option or a word of a message that the same change took out of the
 * source.
 */
export async function removedWithItsCode(files: ChangedFile[]): Promise<(test: DeclaredTest) => boolean> {
  const { removed, renamed } = pairTests(await Promise.all(files.map(outlineChange)));
  const gone = [...removed, ...renamed.map(({ before }) => before)];
  const sources = gone.length > 0 ? files.filter(({ path }) => languageOf(path) && !belongsToTests(path)) : [];
  const code = (side: 'before' | 'after') =>
    sources
      .map(({ [side]: text = '' }) =>
        text.replace(/#\[cfg\(test\)\]\nmod .*/s, '').replace(/(^|\s)(\/\/|#|\*) .*/g, ''),
      )
      .join('\n');
  const older = new Set(code('before').match(NAME));
  const remaining = new Set(code('after').match(NAME));
  const defined = new Set(definedIn(code('before')).filter((name) => !KEYWORD.test(name)));
  return predicateFor(gone, ({ name, suites, node, fn }) => {
    // If the test was inside a source file, its own names were removed too, and prove nothing.
    const own = new Set([name, ...definedIn(node.text)]);
    const terms = walk(field(fn, 'body')).filter(
      (part) =>
        stringOf(part) !== undefined ||
        part.role === 'key' ||
        (part.parent?.type === 'keyword_argument' && part.role === 'name'),
    );
    const words = [
      ...([...suites, node.text].join(' ').match(NAME) ?? []).filter((word) => defined.has(word)),
      ...terms.flatMap((term) => /^\W*(\w{4,})\W*$/.exec(term.text)?.[1] ?? []),
    ];
    return words.some((word) => older.has(word) && !remaining.has(word) && !own.has(word));
  });
}

/** Whether a removed test was replaced by tests of the same code: by a table with its values, or one for one. */
export async function wasReplaced(files: ChangedFile[]): Promise<(test: DeclaredTest) => boolean> {
  const changes = await Promise.all(files.map(outlineChange));
  const { removed, added, kept, renamed } = pairTests(changes);
  if (removed.length === 0) return () => false;
  const written = [...added, ...[...kept.filter(isEdited), ...renamed].map(({ after }) => after)];
  const callees = new Map([...removed, ...written].map((test) => [test, subjectsOf(test)]));
  const newText = changes
    .flatMap(({ file, after }) => (after ? linesAddedTo(file) : []))
    .map(({ text }) => text)
    .join('\n');
  const spare = new Set(added);
  return predicateFor(removed, (test) => {
    const subjects = callees.get(test) ?? [];
    const sameSubject = written.filter((other) => share(subjects, (name) => callees.get(other)?.includes(name)) >= 0.5);
    if (sameSubject.length > 0 && share(valuesIn(test), (value) => newText.includes(value)) >= MOSTLY) return true;
    return sameSubject.some((other) => spare.delete(other));
  });
}

export function predicateFor(tests: FoundTest[], holds: (test: FoundTest) => boolean): (test: DeclaredTest) => boolean {
  const keys = new Set(tests.filter(holds).map(({ file, line }) => `${file}:${line}`));
  return ({ file, line }) => keys.has(`${file}:${line}`);
}

export function subjectsOf({ fn }: FoundTest): string[] {
  const calls = walk(field(fn, 'body')).flatMap((node) => callOf(node) ?? []);
  return [...new Set(calls.flatMap(({ chain, name }) => (chain.some((link) => ASSERTS.test(link)) ? [] : name)))];
}

function valuesIn({ node, name }: FoundTest): string[] {
  const values = walk(node).flatMap((part) => stringOf(part) ?? (numberOf(part) === undefined ? [] : part.text));
  return [...new Set(values)].filter((value) => value !== name);
}

function share(items: string[], holds: (item: string) => boolean | undefined): number {
  return items.filter(holds).length / Math.max(1, items.length);
}

function definedIn(text: string): string[] {
  const lines = text.split('\n').filter((line) => line.length < 300);
  return lines.flatMap((line) => [...line.matchAll(DEFINITION)].map(([, ...names]) => names.join('')));
}
