import type { Routine } from '../source/routine.ts';
import type { Match } from '../source/scan.ts';
import { field, lineOf, ofType, type Tree } from '../source/tree/tree.ts';
import {
  type FileContext,
  isAbstract,
  isOnlyAName,
  mayBeDeliberate,
  mayBeTemplateMethod,
  mayOverride,
} from './exemptions.ts';

export const NOT_IMPLEMENTED_PREFILTER =
  /(not[ _]?(yet )?|un|to be )implemented|implement (me|this)|["'`]\W?(todo|fixme|stub|nyi|tbd|wip)\b|= \?\?\?/i;

const GIVES_UP =
  /^(throw\b|raise\b|(panic!?|log\.(Fatal|Panic)f?)\(|((std|core)::)?(unimplemented|unreachable)!|(return )?(Err|Promise\.reject)\(|return\b.*\b(errors\.New|fmt\.Errorf)\(|assert (False|0)\b)/s;
const SAYS_SO =
  /\b(not[ _]?(yet )?implemented|unimplemented|implement (me|this)|to be implemented)\b|^\W*(todo|fixme|stub|nyi|tbd|wip)\W*(implement|$)/i;
/** In capitals only: a package named `todo` starts its errors the same way. */
const STARTS_WITH_MARKER = /^(TODO|FIXME):/;
const NAMES_IT = /NotImplemented|Unimplemented|unimplemented!/;
const PROMISES_MORE = /\b(yet|todo|fixme|implement me|later|for now|Unimplemented method)\b/i;
const REFUSES =
  /support|sub-?class|overrid|abstract|\b(must|should|use|instead|cannot|can't|never|only|requires?|needs?|available|deprecated|removed|allowed|unused)\b/i;
const NAMES_A_CASE = /\s(for(?! now)|on|in|by|with|when|under|as|support\w*)\s/i;
const EXPLAINS = /\b(never|not|don't|only|unused)\b(?! (yet )?impl)/i;
const ANNOUNCES =
  /^(return )?(console\.|print|log|fmt\.Print|res\.).*not (yet )?implemented|^return (nil, )?(Err)?NotImplemented$/i;
const REFUSALS = ['throw_statement', 'raise_statement', 'return_statement', 'call_expression', 'macro_invocation'];
const STRING = /"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|`([^`]*)`/g;

/** A routine that ends by saying that it is not implemented. */
export function judgeNotImplemented(routine: Routine, context: FileContext): Match<'stubs'> | undefined {
  const { node, name, owner, statements } = routine;
  const index = statements.findIndex(({ text }) => GIVES_UP.test(text));
  const statement = statements[index];
  if (!statement) return judgeBranches(routine) ?? judgeAnnouncement(routine, context);
  const words = messageIn(statement);
  const isNamed = NAMES_IT.test(statement.text.replace(STRING, ''));
  if (!isNamed && !SAYS_SO.test(words) && !STARTS_WITH_MARKER.test(words)) return undefined;
  const promisesMore = PROMISES_MORE.test(words);
  if (!promisesMore && (REFUSES.test(words) || isAbstract(routine, context))) return undefined;

  const doesWork =
    statements.length > index + 2 || statements.slice(0, index).some(({ text }) => /\b(return|yield|if)\b/.test(text));
  const isExcused =
    doesWork ||
    NAMES_A_CASE.test(words) ||
    mayBeDeliberate(routine, context) ||
    (!promisesMore && mayBeFinal(routine, context, words));
  return {
    rule: 'not-implemented',
    line: lineOf(statement),
    span: [index === 0 ? lineOf(node) : lineOf(statement), lineOf(statement, statement.end)],
    identity: `${owner?.name}.${name}`,
    message: `${name ? `\`${name}\`` : 'This function'} says that it is not implemented.`,
    remedy: 'Implement it. If it is abstract or unsupported by design, declare it so or say why in the error.',
    certain: !isExcused,
  };
}

/** Whether the refusal may be meant to stay: it is explained, or the method is there for the sake of other types. */
function mayBeFinal(routine: Routine, context: FileContext, words: string): boolean {
  const givesReason = (!SAYS_SO.test(words) && /\w \w+ \w/.test(words)) || EXPLAINS.test(routine.bodyComments);
  // Go does not say which interface a method serves, but authors who refuse one write a sentence.
  const refusesInterface = context.language === 'go' && routine.owner !== undefined && /\bis (not |un)/.test(words);
  return (
    givesReason ||
    refusesInterface ||
    mayOverride(routine) ||
    mayBeTemplateMethod(routine, context) ||
    isOnlyAName(routine, context)
  );
}

/** In a branch, "not implemented" refuses one case, which is honest. A "yet" says that work is left. */
function judgeBranches({ node, name, statements }: Routine): Match<'stubs'> | undefined {
  if (!/implemented yet|yet implemented|["'`]todo/i.test(node.text)) return undefined;
  const promise = statements
    .flatMap((statement) => ofType(statement, REFUSALS))
    .find(
      (inner) => GIVES_UP.test(inner.text) && SAYS_SO.test(messageIn(inner)) && PROMISES_MORE.test(messageIn(inner)),
    );
  if (!promise) return undefined;
  const message = 'One case is left for later.';
  const remedy = 'Implement it, if the work calls for it.';
  return { rule: 'not-implemented', line: lineOf(promise), identity: name, message, remedy, certain: false };
}

/** A body that only logs or answers "not implemented". Protocols have such answers too. */
function judgeAnnouncement(routine: Routine, context: FileContext): Match<'stubs'> | undefined {
  const [statement, ...rest] = routine.statements;
  if (!statement || rest.length > 0 || !ANNOUNCES.test(statement.text) || routine.name.startsWith('__'))
    return undefined;
  if (isAbstract(routine, context)) return undefined;
  const message = 'This function only reports that it is not implemented.';
  return {
    rule: 'not-implemented',
    line: lineOf(statement),
    identity: routine.name,
    message,
    remedy: 'Implement it.',
    certain: false,
  };
}

/** Rust's `todo!()` means unfinished wherever it stands. */
export function judgeTodoMacros(root: Tree): Match<'stubs'>[] {
  return ofType(root, ['macro_invocation'])
    .filter(({ text }) => /^((std|core)::)?todo!/.test(text))
    .map((node) => ({
      rule: 'not-implemented',
      line: lineOf(node),
      identity: field(node.parent?.parent, 'name')?.text ?? '',
      message: '`todo!()` marks unfinished work.',
      remedy: 'Implement it.',
      certain: true,
    }));
}

function messageIn({ text }: Tree): string {
  return [...text.matchAll(STRING)].map(([, ...forms]) => forms.join('')).join(' ');
}
