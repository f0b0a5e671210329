import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { isFixturePath, isSamplePath, isTestSupportPath } from '../source/file-kinds.ts';
import { docstringOf, enclosingAttributes, ROUTINES, readRoutine } from '../source/routine.ts';
import { type Match, scanChange } from '../source/scan.ts';
import { lineOf, ofType, parseTree, type Tree, walk } from '../source/tree/tree.ts';
import { COMMENT_PREFILTER, judgeComment } from './comments.ts';
import { extendedClasses, type FileContext } from './exemptions.ts';
import { judgeNotImplemented, judgeTodoMacros, NOT_IMPLEMENTED_PREFILTER } from './not-implemented.ts';
import { hasTrivialBody, judgePlaceholder, PLACEHOLDER_PREFILTER } from './placeholder.ts';
import { scanText } from './text-fallback.ts';

/** Parsing is the cost, so a file is parsed only if its text could hold a stub. */
const PREFILTERS = [COMMENT_PREFILTER, NOT_IMPLEMENTED_PREFILTER, PLACEHOLDER_PREFILTER];

export function judgeStubs(files: ChangedFile[]): Promise<GateFinding[]> {
  const isExtended = extendedClasses(files);
  return scanChange('stubs', files, async (path, text, file) => {
    if (isFixturePath(path) || !PREFILTERS.some((prefilter) => prefilter.test(text))) return [];
    const isProduct = !isTestSupportPath(path) && !isSamplePath(path);
    const parsed = await parseTree(path, text);
    if (!parsed) return scanText(path, text, isProduct);
    const { root, language } = parsed;
    const comments = walk(root)
      .flatMap((node) => node.comments ?? [])
      .flatMap((node) => judgeComment({ text: node.text, line: lineOf(node) }, isProduct));
    const docstrings = language === 'python' ? judgeDocstrings(root) : [];
    const bodies = judgeBodies(root, { path, text, language, file, isExtended });
    return [...comments, ...docstrings, ...(isProduct ? bodies : bodies.flatMap(inTestOrSample))];
  });
}

/** A docstring is documentation as much as a comment. */
function judgeDocstrings(root: Tree): Match<'stubs'>[] {
  return ofType(root, ROUTINES.python)
    .flatMap((node) => docstringOf(node) ?? [])
    .flatMap((node) => judgeComment({ text: node.text.replace(/"""|'''/g, ''), line: lineOf(node) }, true))
    .map((match) => ({ ...match, certain: false }));
}

function judgeBodies(root: Tree, context: FileContext): Match<'stubs'>[] {
  const matches = ofType(root, ROUTINES[context.language]).flatMap((node) => {
    const routine = hasTrivialBody(node) || NOT_IMPLEMENTED_PREFILTER.test(node.text) ? readRoutine(node) : undefined;
    const match = routine && (judgeNotImplemented(routine, context) ?? judgePlaceholder(routine, context));
    if (!match) return [];
    return /\btest\b/.test(enclosingAttributes(node)) ? inTestOrSample(match) : match;
  });
  return context.language === 'rust' ? [...matches, ...judgeTodoMacros(root)] : matches;
}

/** Fakes leave out what their test does not call. */
function inTestOrSample(match: Match<'stubs'>): Match<'stubs'>[] {
  return match.rule === 'not-implemented' && match.certain ? [{ ...match, certain: false }] : [];
}
