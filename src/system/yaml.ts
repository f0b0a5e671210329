import { Composer, type CST, type Document, Lexer, Parser, type parseDocument, visit } from 'yaml';
import { messageOf } from './errors.ts';
import { MAX_NESTING } from './text.ts';

/** Parses hand-written YAML, with size limits and with errors that explain common mistakes. */

type Options = Parameters<typeof parseDocument>[1];

const MAX_KEYS = 10_000;
const MAX_TOKENS = 1_000_000;

/** Hard-to-see mistakes in text that was pasted from a web page, a chat or a word processor. */
const PASTE_ERRORS: [pattern: RegExp, cause: string, remedy: string][] = [
  [/^(```|~~~)/m, 'It is inside a code fence', 'Delete the lines with the fence.'],
  [
    /^[ \t]*(?:(?:- +)?[\w.-]+:?[ \t]*)?(?! )\p{Zs}/mu,
    'It has a no-break space or another unusual space',
    'Type an ordinary space in its place.',
  ],
  [/^[ \t]*(?:- )?[\w.-]*:?[\u200b-\u200f\u2060\ufeff]/m, 'It has an invisible character', 'Type that line again.'],
  [/^[ \t]*[\w.-]+：/m, 'It has a full-width colon', 'Type ": " in its place.'],
];

export class YamlError extends Error {
  constructor(
    readonly offset: number,
    message: string,
    readonly remedy = 'Correct that line. Indent with spaces, and quote text that holds a colon.',
  ) {
    super(message);
  }
}

/** Every document of the text. Throws a `YamlError`. */
export function parseYaml(text: string, options: Options = {}): Document.Parsed[] {
  const documents = [...new Composer({ logLevel: 'error', ...options }).compose(tokensOf(text, options), true)];
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw findPasteError(text) ?? new YamlError(error.pos[0], error.message);
  return documents;
}

/** The only document, whatever `---` lines stand around it. */
export function parseYamlDocument(text: string, options: Options = {}): Document.Parsed {
  const documents = parseYaml(text, options);
  const [first, second] = documents.filter(({ contents }) => contents && contents.range[1] > contents.range[0]);
  if (second) throw new YamlError(second.range[0], 'It holds a second document', 'Delete the line with ---.');
  return first ?? (documents[0] as Document.Parsed);
}

export function dataOf(document: Document.Parsed): unknown {
  visit(document, {
    Alias(_, alias, ancestors) {
      if (ancestors.some((node) => 'anchor' in node && node.anchor === alias.source))
        throw new YamlError(alias.range?.[0] ?? 0, `The alias *${alias.source} holds itself`);
    },
  });
  try {
    return document.toJS();
  } catch (error) {
    throw new YamlError(document.range[0], messageOf(error), 'Quote text that starts with *, and use fewer aliases.');
  }
}

/** Some paste errors leave valid YAML with another meaning, so also call this when the keys are unexpected. */
export function findPasteError(text: string): YamlError | undefined {
  for (const [pattern, cause, remedy] of PASTE_ERRORS) {
    const match = pattern.exec(text);
    if (match) return new YamlError(match.index, cause, remedy);
  }
  return undefined;
}

// The limits are checked while lexing: the library builds the whole tree first, in time quadratic in the keys.
function* tokensOf(text: string, options: Options): Generator<CST.Token> {
  const parser = new Parser(options?.lineCounter?.addNewLine);
  options?.lineCounter?.addNewLine(0);
  const refuse = (reason: string) => new YamlError(parser.offset, reason, 'Check that this is the right file.');
  let count = 0;
  for (const token of new Lexer().lex(text)) {
    yield* parser.next(token);
    const top = parser.stack.at(-1);
    const isMap = top?.type === 'block-map' || (top?.type === 'flow-collection' && top.start.source === '{');
    if (parser.stack.length > MAX_NESTING) throw refuse(`It is nested more than ${MAX_NESTING} levels deep`);
    if (isMap && top.items.length > MAX_KEYS) throw refuse(`It has more than ${MAX_KEYS} keys in one place`);
    if (++count > MAX_TOKENS) throw refuse(`It has more than ${MAX_TOKENS} tokens`);
  }
  yield* parser.end();
}
