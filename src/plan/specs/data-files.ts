import { findNodeAtLocation, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { isNode } from 'yaml';
import { lineAt, MAX_NESTING, oneLine } from '../../system/text.ts';
import { dataOf, findPasteError, parseYaml, YamlError } from '../../system/yaml.ts';
import { brokenSpec, type SpecFile } from './spec.ts';

/** Parses JSON and YAML specs, with errors that name the line. */

export function formatOf({ name, text }: SpecFile): 'json' | 'yaml' | 'markdown' {
  if (/\.(md|markdown|txt|docx|pdf)$/i.test(name)) return 'markdown';
  if (/\.ya?ml$/i.test(name)) return 'yaml';
  if (/\.json$/i.test(name) || /^\s*(\[\s*)?\{\s*"/.test(text)) return 'json';
  return /^(?:(?:#.*|---)?\n)*tasks:\s*\n/.test(text.slice(0, 2000)) ? 'yaml' : 'markdown';
}

export function parseJsonSpec({ name, text }: SpecFile): unknown {
  const refuse = (offset: number, reason: string) => brokenSpec(name, lineAt(text.trimEnd(), offset), reason);
  let depth = 0;
  const enter = (offset: number) => {
    depth += 1;
    if (depth > MAX_NESTING) throw refuse(offset, `it is nested more than ${MAX_NESTING} levels deep`);
  };
  const leave = () => {
    depth -= 1;
  };
  const visitor: Parameters<typeof visit>[1] = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onError(code, offset) {
      throw refuse(offset, `the JSON is not valid (${causeAt(text, offset) ?? inWords(printParseErrorCode(code))})`);
    },
  };
  visit(text, visitor, { disallowComments: true });
  return JSON.parse(text);
}

function causeAt(text: string, offset: number): string | undefined {
  const sign = text.charAt(offset);
  if (/[“”‘’]/.test(sign)) return 'it has curly quotes';
  if (sign === "'") return 'it has single quotes';
  if (/[\p{Zs}\p{Cf}]/u.test(sign)) return 'it has a no-break space or an invisible character';
  const [word] = /^-?[A-Za-z]\w{0,30}/.exec(text.slice(offset, offset + 32)) ?? [];
  if (word) return `${word} needs double quotes`;
  if (sign === '/') return 'it has a comment';
  return /[\]}]/.test(sign) && text.slice(0, offset).trimEnd().endsWith(',')
    ? 'a comma follows the last entry'
    : undefined;
}

function inWords(code: string): string {
  return code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
}

export function parseYamlSpec({ name, text }: SpecFile): unknown {
  try {
    const values = parseYaml(text, { merge: true })
      .map(dataOf)
      .filter((value) => value !== null);
    // A key with a no-break space after its colon is parsed as plain text, without an error.
    const pasteError = /^[ \t-]*(tasks|id|title|status|completed):(?! )\p{Zs}/mu.test(text) && findPasteError(text);
    if (pasteError) throw pasteError;
    return values.length === 1 ? values[0] : values;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw brokenSpec(name, lineAt(text, error.offset), `the YAML is not valid (${oneLine(error.message, 100)})`);
  }
}

/** The line of the value at `path`, or of the nearest one around it. */
export function lineOfPath(file: SpecFile, path: readonly PropertyKey[]): number {
  const paths = path.map((_, index) => path.slice(0, index + 1) as (string | number)[]);
  const tree = formatOf(file) === 'json' && parseTree(file.text);
  if (tree) return lineAt(file.text, paths.map((own) => findNodeAtLocation(tree, own)).findLast(Boolean)?.offset ?? 0);
  const [document] = parseYaml(file.text);
  return lineAt(file.text, paths.map((own) => document?.getIn(own, true)).findLast(isNode)?.range?.[0] ?? 0);
}
