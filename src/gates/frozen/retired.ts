import type { ChangedFile } from '../change.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { belongsToTests } from '../source/file-kinds.ts';
import { languageOf } from '../source/parse.ts';

const NAME = /[A-Za-z_$][\w$]{2,}/g;
const DEFINITION =
  /\b(?:function\*?|class|def|func(?: \([^)]*\))?|fn|struct|enum|trait|interface|type|export const|const(?= [A-Z]))\s+([\w$]+)|\b(?:exports|prototype)\.([\w$]+) =|^\s+(?:(?:async|static|get|public|[\w<>[\]]+) )*([\w$]+) ?\([^()]*\)[^;(]*\{$/gm;
const KEYWORD = /^(for|while|switch|catch|function|with|return|constructor)$/;

/** Whether a removed test names something that the same change took out of the source. */
export function wentWithItsCode(files: ChangedFile[]): (test: DeclaredTest) => boolean {
  let retired: Set<string> | undefined;
  return ({ file, name, suites, line, endLine }) => {
    retired ??= retiredNames(files);
    const source = files.find(({ path }) => path === file)?.before ?? '';
    const text = [...suites, ...source.split('\n').slice(line - 1, endLine)].join('\n');
    // A test inside a source file is itself among the names that went.
    const own = new Set([name, ...definedIn(text)]);
    return (text.match(NAME) ?? []).some((word) => retired?.has(word) && !own.has(word));
  };
}

function retiredNames(files: ChangedFile[]): Set<string> {
  const sources = files.filter(({ path }) => languageOf(path) && !belongsToTests(path));
  const code = (path: string, text = '') => (path.endsWith('.rs') ? (text.split('#[cfg(test)]\nmod ')[0] ?? '') : text);
  const remaining = new Set(sources.flatMap(({ path, after }) => code(path, after).match(NAME) ?? []));
  const defined = sources.flatMap(({ path, before }) => definedIn(code(path, before)));
  return new Set(defined.filter((name) => !remaining.has(name) && !KEYWORD.test(name)));
}

function definedIn(text: string): string[] {
  const lines = text.split('\n').filter((line) => line.length < 300);
  return lines.flatMap((line) => [...line.matchAll(DEFINITION)].map(([, ...names]) => names.join('')));
}
