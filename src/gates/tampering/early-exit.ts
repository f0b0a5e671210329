import { isSamplePath } from '../source/file-kinds.ts';
import { ancestorsOf, type SourceLanguage, type SyntaxNode } from '../source/parse.ts';
import { type Detector, findCode, isBranch, isFunction, matchAt, type Source } from './source.ts';

/** Only a successful exit can pass for a green run. */
const EXITS: Partial<Record<SourceLanguage, RegExp>> = {
  javascript: /\b(process|Deno)(\.(exit|reallyExit)|\[['"]exit['"]\])\(0?\)|^exit\(0\)/gm,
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
const HOLDS_TESTS = /\b(it|test|describe)\(|pytest|conftest/;
const RUNS_SOON = /^(setTimeout|setImmediate|queueMicrotask|process\.nextTick)$/;
const DECLARES = /^(import|export|future_import)_|function|class|decorated|comment|interface|type_alias|hash_bang/;
const IDLE =
  /^(console\.log|print|process\.stdout\.write|sys\.stdout\.(write|flush))\(|^[^(]*$|^["']|^(const|let|var) |^[\w.]+(: .+)? = /;
const DEFINITION =
  /^(?:export )?(?:async )?(?:def|function|class) (\w+)|^(?:export )?const (\w+) = (?:async )?(?:\(|function)/gm;

/** A module that ends the process while it loads: the runner stops early, with success. */
export const exitOnImport: Detector = {
  clue: /([eE]xit|quit|halt)['"\]]*\(0?\)|SystemExit|pytest\.exit/,
  judge(source) {
    const pattern = EXITS[source.language];
    return (pattern ? findCode(source, pattern) : []).flatMap((node) => {
      const certain = source.language in OFFERS ? weighModule(node, source) : weighInitializer(node, source);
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

function weighInitializer(node: SyntaxNode, { text, isTest }: Source): boolean | undefined {
  const ancestors = ancestorsOf(node);
  const holder = ancestors.find((ancestor) => isFunction(ancestor) || ancestor.type === 'static_initializer');
  const atStart = holder?.type === 'static_initializer' || holder?.text.startsWith('func init()');
  if (!holder || !atStart) return undefined;
  const isConditional = ancestors.some(isBranch) || /\breturn\b/.test(text.slice(holder.startIndex, node.startIndex));
  // Go tests start their own binary again as a helper process, which leaves early.
  if (isConditional) return isTest ? undefined : false;
  return !/^\/\/go:build/m.test(text);
}

function weighModule(node: SyntaxNode, { path, text, root, language, isTest }: Source): boolean | undefined {
  const ancestors = ancestorsOf(node);
  if (ancestors.some((ancestor) => isFunction(ancestor) && !runsOnLoad(ancestor))) return undefined;
  const branches = ancestors.filter(isBranch);
  if (branches.some(({ text }) => MAIN_GUARD.test(text.split('\n', 1)[0] ?? ''))) return undefined;
  if (SCRIPT_PATH.test(path) || isSamplePath(path)) return undefined;

  const earlier = ancestors
    .flatMap((holder) => (holder.id === root.id || /block$/.test(holder.type) ? holder.namedChildren : []))
    .filter(({ endIndex, type }) => endIndex <= node.startIndex && !DECLARES.test(type));
  if (earlier.some((statement) => runsProgram(statement, text))) return undefined;
  const isAbrupt = branches.length === 0 && earlier.every(({ text }) => IDLE.test(text));
  if (OFFERS[language]?.test(text))
    return isAbrupt || (text.startsWith('#!') || ENTRY_NAME.test(path) ? undefined : false);
  // Nothing to import: a script, unless it is a test that never gets to run, or has no other content.
  const isSuspect = isTest ? HOLDS_TESTS.test(`${path} ${text}`) : earlier.length === 0;
  return isAbrupt && isSuspect ? true : undefined;
}

/** A script does its work, and then exits. */
function runsProgram(statement: SyntaxNode, text: string): boolean {
  if (/^(const|let|var) \w+ = (async )?(function|(\([^)]*\)|\w+) =>)/.test(statement.text)) return false;
  const ownNames = [...text.matchAll(DEFINITION)].map(([, name, constant]) => name ?? constant);
  const called = [...statement.text.matchAll(/(?<!new )\b(\w+)\(/g)].map(([, name]) => name);
  return /\bawait (?!import)/.test(statement.text) || called.some((name) => ownNames.includes(name));
}

/** Called on the spot, or handed straight to a timer. */
function runsOnLoad(fn: SyntaxNode): boolean {
  const call = fn.parent?.parent;
  if (call?.type !== 'call_expression') return false;
  return (
    fn.parent?.type === 'parenthesized_expression' || RUNS_SOON.test(call.childForFieldName('function')?.text ?? '')
  );
}
