import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Language, type Node, Parser } from 'web-tree-sitter';
import { packagePath } from '../../system/package.ts';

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

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

export function languageOf(path: string): SourceLanguage | undefined {
  return grammarFor(path)?.language;
}

/**
 * Parses a file and passes its root to `read`. Returns undefined if no grammar fits.
 * Nodes live in WebAssembly memory that is freed on return, so `read` must return plain data.
 */
export async function withSyntax<T>(
  path: string,
  text: string,
  read: (root: Node, language: SourceLanguage) => T,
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
