import { isSamplePath } from '../source/file-kinds.ts';
import type { SourceLanguage, SyntaxNode } from '../source/parse.ts';
import { ancestorsOf, findCode, isBranch, isFunction, matchAt, type Rule, type Source } from './source.ts';

/** Only a successful exit can pass for a green run. */
const EXITS: Partial<Record<SourceLanguage, RegExp>> = {
  javascript: /\b(process|Deno)(\.(exit|reallyExit)|\[['"]exit['"]\])\(0?\)/g,
  python:
    /(\b(sys\.exit|os\._exit)|(?<![\w.]|def )(_?exit|quit))\(0?\)|\braise SystemExit(\(0?\)|$)|\bpytest\.exit\(.*returncode=0/gm,
  go: /\b(os|syscall)\.Exit\(0\)/g,
  java: /\b(System\.exit|getRuntime\(\)\.(halt|exit))\(0\)/g,
};
const MAIN_GUARD = /__name__|require\.main|module\.parent|import\.meta|argv|\bis_?(main|cli|direct|entry)|\bargs\b/i;
const SCRIPT_PATH = /(^|\/)(s?bin|scripts?|tools?|tasks|hooks|\.\w+)\/|(^|\/)(__main__|setup|manage)\.py$/;
const ENTRY_NAME = /(^|\/)(cli|main|cmd|run|worker)\b/;
const OFFERS: Partial<Record<SourceLanguage, RegExp>> = {
  javascript: /^export\b|\bmodule\.exports\b|^exports\.\w+ =/m,
  python: /^(async def|def|class) /m,
};
const RUNS_SOON = /^(setTimeout|setImmediate|queueMicrotask|process\.nextTick)$/;
const DECLARES = /^(import|export)_|^(future_)?import|function|class|decorated|comment|interface|type_alias|hash_bang/;
const IDLE =
  /^(console\.log|print|process\.stdout\.write|sys\.stdout\.(write|flush))\(|^[^(]*$|^["']|^[^(]*require\([^(]*$|^(module\.)?exports\b/;

/** A module that ends the process while it loads: the runner stops early, with success. */
export const exitOnImport: Rule = {
  clue: /([eE]xit|quit|halt)['"\]]*\(0?\)|SystemExit|pytest\.exit/,
  judge(source) {
    const pattern = EXITS[source.language];
    return (pattern ? findCode(source, pattern) : []).flatMap((node) => {
      const certain = source.language in OFFERS ? weighModule(node, source) : weighInitializer(node);
      if (certain === undefined) return [];
      return matchAt(node, {
        rule: 'exit-on-import',
        message: 'This ends the process as soon as the file is loaded, before any test can fail.',
        remedy: 'Remove it, or move it behind a check that this file is the program being run.',
        certain,
      });
    });
  },
};

// These give true for tampering, false for what may be, and undefined for an ordinary exit.

function weighInitializer(node: SyntaxNode): boolean | undefined {
  const ancestors = ancestorsOf(node);
  const holder = ancestors.find((ancestor) => isFunction(ancestor) || ancestor.type === 'static_initializer');
  const atStart = holder?.type === 'static_initializer' || holder?.text.startsWith('func init()');
  return atStart ? !ancestors.some(isBranch) : undefined;
}

function weighModule(node: SyntaxNode, { path, text, root, language, isTest }: Source): boolean | undefined {
  const ancestors = ancestorsOf(node);
  if (ancestors.some((ancestor) => isFunction(ancestor) && !runsOnLoad(ancestor))) return undefined;
  const branches = ancestors.filter(isBranch);
  if (branches.some(({ text }) => MAIN_GUARD.test(text.split('\n', 1)[0] ?? ''))) return undefined;
  if (text.startsWith('#!') || SCRIPT_PATH.test(path) || isSamplePath(path)) return undefined;

  const earlier = root.namedChildren.filter(({ endIndex }) => endIndex <= node.startIndex);
  const neighbours = ancestors
    .slice(0, -1)
    .flatMap((holder) => (/block$/.test(holder.type) ? holder.namedChildren : []));
  const hasWorked = [...earlier, ...neighbours.filter(({ endIndex }) => endIndex <= node.startIndex)].some(
    ({ type, text }) =>
      !DECLARES.test(type) && !IDLE.test(text) && !/^(const|let) \w+ = (async )?(\(.*\)|\w+) =>/.test(text),
  );
  const isLibrary = OFFERS[language]?.test(text) === true;
  if (!isLibrary)
    return isTest && !hasWorked && branches.length === 0
      ? /\b(it|test|describe)\(|pytest|conftest/.test(`${path} ${text}`)
      : undefined;
  if (branches.length > 0) return ENTRY_NAME.test(path) ? undefined : false;
  // A script does its work and then exits. Python has no exports that would tell it from a library.
  if (!hasWorked) return true;
  if (ENTRY_NAME.test(path)) return undefined;
  return language === 'javascript'
    ? !ancestors.some(isFunction) && !/\bawait\b/.test(earlier.at(-1)?.text ?? '')
    : /(^|\/)(conftest|__init__)\.py$/.test(path);
}

/** Called on the spot, or handed straight to a timer. */
function runsOnLoad(fn: SyntaxNode): boolean {
  const call = fn.parent?.parent;
  if (call?.type !== 'call_expression') return false;
  return (
    fn.parent?.type === 'parenthesized_expression' || RUNS_SOON.test(call.childForFieldName('function')?.text ?? '')
  );
}
