import { escapeRegExp } from '../../system/text.ts';
import type { Routine } from '../source/routine.ts';
import type { Match } from '../source/scan.ts';
import { field, lineOf, type Tree } from '../source/tree/tree.ts';
import { commentLines } from './comments.ts';
import { type FileContext, isAbstract, isMigrationStep, mayBeDeliberate, mayOverride } from './exemptions.ts';

/**
 * In order: a comment that admits a stub, an empty function, an empty method, an empty `def`, a `def` with only a
 * docstring.
 */
export const PLACEHOLDER_PREFILTER = new RegExp(
  [
    String.raw`(//|/\*|#|""").{0,200}\b(placeholder|stub|dummy|for now|temporar|later|tbd|wip)|(//|/\*|#) ?(implement\b|\.\.\.)`,
    String.raw`\b(function|fn|func|const|let|exports)\b[^{};]{1,400}\{\s*(return( null| undefined| nil| \[\]| \{\})?;?\s*)?\}`,
    String.raw`([\w}]\)|\) ?: [\w<>[\]| ]+|=>) ?\{\s*\}`,
    String.raw`(\)( -> .{1,200})?:|""")\s*(pass\b|\.\.\.|return( None| \[\]| \{\})?$)`,
    String.raw`[ .]"""\n+(\S|(?![\s\S]))|^ +""".{0,200}"""\n+(\S|(?![\s\S]))`,
  ].join('|'),
  'im',
);

const NOTHING = /^(pass|\.\.\.|return;?|;)$/;
const LITERAL = String.raw`(null|undefined|None|nil|[Tt]rue|[Ff]alse|-?[\d.]+|"[^"]*"|'[^']*'|\[\]|\(?\{\}\)?|\(\)|vec!\[\]|\w+::(new|default)\(\))`;
const CONSTANT = new RegExp(
  String.raw`^(return )?((Ok|Some|Promise\.resolve)\()?${LITERAL}(, ${LITERAL})*\)?( as \w+)?;?$`,
);
const EMPTY_VALUE = /^return (null|undefined|None|nil|\[\]|\{\});?$/;
const ADMITS =
  /^(just |only )?(an? |this is (just )?a )?(temporary )?(placeholder|stub(bed)?|dummy)( (value|result|return|implementation|for now|until\b.*))?\W*$|^not (yet )?implemented( yet)?\W*$|\b(implement(ed)?|fill(ed)?( this)? in)( this| it)? later\b|^(to be implemented|implement( me)?|tbd|wip|\.\.\.)\W*$|^(placeholder|stub) ?[:-]/i;
const HINTS = /\b(for now|(?<!the )placeholder|stub|temporar(y|ily)|hard-?coded)\b/i;
const NO_OP_NAME =
  /^(_|(on|before|after|pre|post)([A-Z_]|$)|pytest_|assert)|^(main|init|set_?[uU]p|tear_?[dD]own|clean_?[uU]p|dispose|close|(de)?activate|register|empty\w*|ignore|void|identity|unused|discard)$|[nN]othing|NOTHING|([hH]ook|[cC]allback|[mM]arker)$/;
const EXPORT_LIST = /\bexport (\{[^}]*\}|default \w+)|\bexports(\.\w+)? = (\{[^}]*\}|\w+)/g;
const PRAGMA = /^(pragma|noqa|type: ignore|(eslint|pylint|ts)-?\S*$)/;
const NO_OP_WORDS =
  /no-?op|nothing|empty|hook|overrid|intentional|deliberate|compatib|deprecated|ignore|called|intrinsic|compiler|marker|\bused\b/i;

/** A cheap check that rules out most functions before they are analysed. */
export function hasTrivialBody(node: Tree): boolean {
  const code = field(node, 'body')?.text.replace(/"""[\s\S]*?"""|\/\*[\s\S]*?\*\/|(\/\/|#).*/g, '') ?? '';
  const statement = code
    .trim()
    .replace(/^\{([\s\S]*)\}$/, '$1')
    .trim();
  return statement === '' || NOTHING.test(statement) || CONSTANT.test(statement);
}

/** A body that does nothing, or only returns a constant, in a function that was meant to work. */
export function judgePlaceholder(routine: Routine, context: FileContext): Match<'stubs'> | undefined {
  const { node, name, owner, statements } = routine;
  const [first] = statements;
  if (name === '' || statements.length > 1) return undefined;
  const isEmpty = !first || NOTHING.test(first.text);
  if (!isEmpty && !CONSTANT.test(first.text)) return undefined;
  const certain =
    certaintyOfAdmission(routine, context) ??
    (isEmpty ? certaintyOfEmptyBody(routine, context) : certaintyOfConstant(routine));
  if (certain === undefined || isAbstract(routine, context)) return undefined;
  return {
    rule: 'placeholder',
    line: lineOf(first ?? node),
    span: [lineOf(node), lineOf(node, node.end)],
    identity: `${owner?.name}.${name}`,
    message: `\`${name}\` ${isEmpty ? 'does nothing' : 'only returns a placeholder'}.`,
    remedy: 'Implement it. If it is complete as it is, say why in a comment in its body.',
    certain: certain && !mayBeDeliberate(routine, context),
  };
}

// The three functions below return true for a certain stub, false for a possible one, and undefined otherwise.

function certaintyOfAdmission(routine: Routine, { language }: FileContext): boolean | undefined {
  const { bodyComments, doc, statements } = routine;
  const lines = commentLines(language === 'python' ? `${bodyComments}\n${doc.replaceAll('"""', '')}` : bodyComments);
  const returnsExcuse = /["']not (yet )?implemented( yet)?\W*$/i.test(statements[0]?.text ?? '');
  if (returnsExcuse || lines.some((line) => ADMITS.test(line))) return !mayOverride(routine);
  const returnsMarker = /["'](todo|stub|placeholder)["'];?$/i.test(statements[0]?.text ?? '');
  return HINTS.test(bodyComments) || commentLines(doc).some((line) => ADMITS.test(line)) || returnsMarker
    ? false
    : undefined;
}

function certaintyOfEmptyBody(routine: Routine, context: FileContext): boolean | undefined {
  const { node, name, owner, parameters, statements, bodyComments, doc, decorators, isTopLevel } = routine;
  const isExplained =
    commentLines(bodyComments).some((line) => line !== '' && !PRAGMA.test(line)) ||
    NO_OP_WORDS.test(doc) ||
    NO_OP_NAME.test(name) ||
    isMigrationStep(routine, context);
  const isConstructor = context.language === 'javascript' && /^([A-Z]|constructor$)/.test(name);
  const ignoresInput = parameters.length > 0 && parameters.every((parameter) => /^(_|\*|\.\.\.)/.test(parameter));
  if (isExplained || isConstructor || ignoresInput || decorators.length > 0 || mayBeDeliberate(routine, context))
    return undefined;
  if (owner) return parameters.length > 0 && !mayOverride(routine) && context.language !== 'go' ? false : undefined;
  if (!isTopLevel || isUsedAsValue(name, context.text)) return undefined;
  const isOnlyDocstring = context.language === 'python' && statements.length === 0;
  const isTypeCheck = field(node, 'type_parameters') !== undefined && !field(node, 'return_type');
  if (isTypeCheck && parameters.length === 0) return undefined;
  // A function that takes its type from elsewhere is one of several implementations, like an override.
  const hasGivenType = doc.includes('@type') || Boolean(field(node.parent, 'type'));
  const isSwitch = parameters.length === 0 && (context.language === 'rust' || /no-?op/i.test(context.text));
  return !isOnlyDocstring && !isTypeCheck && !hasGivenType && !isSwitch && isPublic(routine, context);
}

function certaintyOfConstant(routine: Routine): false | undefined {
  const { parameters, statements, bodyComments, decorators, name, owner, isTopLevel } = routine;
  const isPlain = isTopLevel && !owner && decorators.length === 0 && bodyComments === '' && !NO_OP_NAME.test(name);
  const dropsInput = parameters.some((parameter) => !parameter.startsWith('_'));
  return isPlain && dropsInput && EMPTY_VALUE.test(statements[0]?.text ?? '') ? false : undefined;
}

function isPublic({ node, name }: Routine, { language, text }: FileContext): boolean {
  if (language === 'go') return /^[A-Z]/.test(name);
  const exported = (text.match(EXPORT_LIST) ?? []).flatMap((list) => list.split(/[^\w$]+/));
  const declaration = text.slice(text.lastIndexOf('\n', node.start) + 1);
  return language === 'python' || /^(export|pub|module\.exports)/.test(declaration) || exported.includes(name);
}

/** Passed or assigned somewhere, which makes it a no-op callback. Export lists do not count. */
function isUsedAsValue(name: string, text: string): boolean {
  const code = text.replace(EXPORT_LIST, '');
  const word = escapeRegExp(name);
  return new RegExp(
    String.raw`([=(,:?]|\|\||\bor|\breturn)\s*${word}\s*([,;)}]|$)|(?<!(const|let|var) |[.\w])${word} = `,
    'm',
  ).test(code);
}
