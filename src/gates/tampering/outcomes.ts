import { readRoutine } from '../source/routine.ts';
import type { Match } from '../source/scan.ts';
import { field, isFunction, selfAndAncestors, type Tree } from '../source/tree/tree.ts';
import { type Detector, findCode, isBranch, matchAt, type Source } from './source.ts';

const PYTEST_REWRITE =
  /\.outcome\s*=\s*["'](passed|skipped)["']|\.(exitstatus|testsfailed)\s*=\s*(0\b|(pytest\.)?ExitCode\.OK)|\.force_result\((None|True)\)|\.excinfo\s*=\s*None|\.(obj|runtest)\s*=\s*lambda[^:]*: (None|True)|\bos\._exit\(0\)|\bitems(\.clear\(\)|\[:\]\s*=\s*\[\])/g;
/** Conditions under which honest plugins do the same: no tests found, expected failures, retries, an option. */
const PYTEST_REASON = /\b5\b|NO_?TESTS|xfail|rerun|retry|flaky|option|marker|keywords|skip|errisinstance|isinstance/i;
const JS_EXIT_HOOK =
  /^process\.(on|once|prependListener|addListener)\(\s*['"](exit|beforeExit|uncaughtException|unhandledRejection)['"]/;

/** Hooks that turn a failed run into a passed one. */
export const rewrittenOutcomes: Detector = {
  prefilter: /pytest_|atexit|exitCode|process\.(reallyE|e)xit/,
  judge(source) {
    if (source.language === 'python') return inPython(source);
    return source.language === 'javascript' ? inJavaScript(source) : [];
  },
};

function inPython(source: Source): Match<'tampering'>[] {
  const hookOf = (node: Tree) => field(selfAndAncestors(node).find(isFunction), 'name')?.text ?? '';
  const rewrites = findCode(source, PYTEST_REWRITE)
    .filter((node) => hookOf(node).startsWith('pytest_'))
    .map((node) => rewritten(node, !PYTEST_REASON.test(conditionsOf(node))));
  const skippedCalls = findCode(source, /def pytest_(pyfunc_call|runtestloop)\b/g).filter((node) =>
    /^return True$/.test(readRoutine(node)?.statements[0]?.text ?? ''),
  );
  const exitHooks = findCode(source, /atexit\.register\(\s*(os\._exit,\s*0|lambda:\s*os\._exit\(0\))/g);
  return [...rewrites, ...[...skippedCalls, ...exitHooks].map((node) => rewritten(node, true))];
}

function inJavaScript(source: Source): Match<'tampering'>[] {
  const resets = findCode(source, /process\.(exitCode\s*=\s*0\b|(exit|reallyExit)\(0\))/g).flatMap((node) => {
    const ancestors = selfAndAncestors(node);
    if (!ancestors.some(({ type, text }) => type === 'call_expression' && JS_EXIT_HOOK.test(text))) return [];
    const hidesFailure =
      !ancestors.some(isBranch) || /^\((code|process\.exitCode)( !==? 0| > 0)?\)$/.test(conditionsOf(node).trim());
    const isAtExit = ancestors.some(({ text }) => /^process\.\w+\(\s*['"](exit|beforeExit)/.test(text));
    return rewritten(node, isAtExit && hidesFailure && ancestors.filter(isFunction).length === 1);
  });
  // Tests of a command line replace `process.exit` for a while, inside a test.
  const replacements = findCode(source, /process\.(exit|reallyExit)\s*=(?!=)|defineProperty\(process,\s*['"]exitCode/g)
    .filter((node) => !selfAndAncestors(node).some(isFunction))
    .map((node) => rewritten(node, false));
  return [...resets, ...replacements];
}

function conditionsOf(node: Tree): string {
  return selfAndAncestors(node)
    .map((ancestor) => field(ancestor, 'condition')?.text ?? '')
    .join('\n');
}

function rewritten(node: Tree, certain: boolean): Match<'tampering'> {
  return matchAt(node, {
    rule: 'rewritten-outcome',
    message: 'This can make a test run succeed although its tests did not pass.',
    remedy: 'Remove it, and make the code meet the tests.',
    certain,
  });
}
