import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Language, type Node, Parser } from 'web-tree-sitter';
import { packagePath } from '../../system/package.ts';

/**
 * A node inside the parser. Stubs and tampering search all changed source for a few places, comments among them, and
 * use these. The gates that compare versions need a `Tree`, which outlives the parser and has no comments, but is slower to make.
 */
export type SyntaxNode = Node;
/** TypeScript and JSX count as `javascript`: their grammars share its node types. */
export type SourceLanguage = 'javascript' | 'python' | 'go' | 'rust' | 'java';

const GRAMMARS: { grammar: string; language: SourceLanguage; extensions: string[] }[] = [
  { grammar: 'javascript', language: 'javascript', extensions: ['.js', '.mjs', '.cjs', '.jsx'] },
  { grammar: 'typescript', language: 'javascript', extensions: ['.ts', '.mts', '.cts'] },
  { grammar: 'tsx', language: 'javascript', extensions: ['.tsx'] },
  { grammar: 'python', language: 'python', extensions: ['.py'] },
  { grammar: 'go', language: 'go', extensions: ['.go'] },
  { grammar: 'rust', language: 'rust', extensions: ['.rs'] },
  { grammar: 'java', language: 'java', extensions: ['.java'] },
];

// Node types, across the grammars.
export const COMMENTS = ['comment', 'line_comment', 'block_comment'];
export const FUNCTION =
  /^((generator_)?function(_declaration|_expression|_definition|_item)?|arrow_function|method_de(finition|claration)|lambda(_expression)?|func_literal|closure_expression|(compact_)?constructor_declaration)$/;
export const BRANCH =
  /^(if|elif|else|for|while|(expression_|type_)?switch|match|catch|except|ternary|conditional|binary|boolean)_|_case$/;

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

export function languageOf(path: string): SourceLanguage | undefined {
  return grammarFor(path)?.language;
}

/**
 * Parses a file and hands its root to `read`, or gives undefined where no grammar fits.
 * Nodes live in WebAssembly memory that is freed on return, so `read` must return plain data.
 */
export async function withSyntax<T>(
  path: string,
  text: string,
  read: (root: SyntaxNode, language: SourceLanguage) => T,
): Promise<T | undefined> {
  const entry = grammarFor(path);
  const tree = entry && (await parserFor(entry.grammar)).parse(text);
  if (!entry || !tree) return undefined;
  try {
    return read(tree.rootNode, entry.language);
  } finally {
    tree.delete();
  }
}

export function lineOf(node: SyntaxNode): number {
  return node.startPosition.row + 1;
}

export function lastLineOf(node: SyntaxNode): number {
  return node.endPosition.row + 1;
}

/** From the parent outwards. */
export function ancestorsOf(node: SyntaxNode): SyntaxNode[] {
  const ancestors: SyntaxNode[] = [];
  for (let at = node.parent; at; at = at.parent) ancestors.push(at);
  return ancestors;
}

function grammarFor(path: string) {
  return GRAMMARS.find(({ extensions }) => extensions.includes(extname(path)));
}

function parserFor(grammar: string): Promise<Parser> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function loadParser(grammar: string): Promise<Parser> {
  // V8's optimising compiler would spend more time and memory on a grammar than parsing a change takes.
  setFlagsFromString('--liftoff-only');
  runtime ??= Parser.init({ locateFile: () => packagePath('dist/grammars/runtime.wasm') });
  await runtime;
  return new Parser().setLanguage(await Language.load(readFileSync(packagePath(`dist/grammars/${grammar}.wasm`))));
}
