import { isNode, parseAllDocuments } from 'yaml';
import { messageOf } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { brokenSpec, type SpecFile } from './spec.ts';

/** JSON and YAML, with the line of whatever is wrong in them. */

export function formatOf({ name, text }: SpecFile): 'json' | 'yaml' | 'markdown' {
  if (/\.(md|markdown|txt)$/i.test(name)) return 'markdown';
  if (/\.ya?ml$/i.test(name)) return 'yaml';
  if (/\.json$/i.test(name) || /^\s*\{\s*"/.test(text)) return 'json';
  return /^(?:(?:#.*|---)?\n)*tasks:\s*\n/.test(text.slice(0, 2000)) ? 'yaml' : 'markdown';
}

export function parseJsonSpec({ name, text }: SpecFile): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const reason = messageOf(error).replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, '');
    throw brokenSpec(name, firstBadLine(text), `the JSON is not valid (${oneLine(reason, 100)})`);
  }
}

export function parseYamlSpec({ name, text }: SpecFile): unknown {
  const values = parseAllDocuments(text, { prettyErrors: false, merge: true }).map((document) => {
    const refuse = (offset: number, reason: string) =>
      brokenSpec(name, lineAt(text, offset), `the YAML is not valid (${oneLine(reason, 100)})`);
    const [error] = document.errors;
    if (error) throw refuse(error.pos[0], error.message);
    try {
      return document.toJS();
    } catch (unresolved) {
      throw refuse(document.range[0], messageOf(unresolved));
    }
  });
  return values.length === 1 ? values[0] : values;
}

/** The line of the value at `path`, or of the nearest one around it. JSON is YAML too. */
export function lineOfPath(text: string, path: readonly PropertyKey[]): number {
  const [document] = parseAllDocuments(text);
  const nodes = path.map((_, index) => document?.getIn(path.slice(0, index + 1), true));
  return lineAt(text, nodes.findLast(isNode)?.range?.[0] ?? 0);
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** V8 gives no position for an unexpected token, so this finds the first line up to which the text is more than unfinished. */
function firstBadLine(text: string): number {
  const lines = text.trimEnd().split('\n');
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (couldGoOn(`${lines.slice(0, middle).join('\n')}\n`)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function couldGoOn(start: string): boolean {
  try {
    JSON.parse(start);
    return true;
  } catch (error) {
    const message = messageOf(error);
    return message.startsWith('Unexpected end') || Number(/at position (\d+)/.exec(message)?.[1]) >= start.length;
  }
}
