import { isMap, isNode, isScalar, isSeq, LineCounter } from 'yaml';
import { parseYamlDocument, YamlError } from '../system/yaml.ts';

export class PlanSyntaxError extends Error {
  constructor(
    readonly line: number,
    reason: string,
  ) {
    super(`line ${line}: ${reason}`);
  }
}

/** One `key: value` of a YAML block, to be read as whatever the plan expects there. */
export interface Field {
  key: string;
  line: number;
  isMap: boolean;
  isList: boolean;
  /** As it was typed: `007` stays `007`, and `[1, 2]` stays `[1, 2]`. */
  text(): string;
  list(): string[];
  fields(): Field[];
}

export function findField(fields: readonly Field[], key: string): Field | undefined {
  return fields.find((field) => field.key === key);
}

/** `fenceLine` is the line of the file on which the block's fence opens. */
export function readFields(source: string, fenceLine: number): Field[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0) => fenceLine + lineCounter.linePos(offset).line;
  const parse = () => {
    try {
      return parseYamlDocument(source, { schema: 'failsafe', lineCounter, uniqueKeys: false });
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      throw new PlanSyntaxError(lineAt(error.offset), `the YAML is not valid (${error.message})`);
    }
  };

  const textOf = (node: unknown): string => {
    if (isScalar(node)) return String(node.value ?? '');
    return isNode(node) && node.range ? source.slice(node.range[0], node.range[1]).trim() : '';
  };
  const fieldsOf = (node: unknown): Field[] => {
    if (isSeq(node)) return node.items.flatMap(fieldsOf);
    if (textOf(node) === '') return [];
    if (!isMap(node))
      throw new PlanSyntaxError(lineAt(isNode(node) ? node.range?.[0] : 0), 'expected "key: value" lines');
    return node.items.map(({ key, value }) => ({
      key: textOf(key),
      line: lineAt(isNode(key) ? key.range?.[0] : 0),
      isMap: isMap(value),
      isList: isSeq(value),
      text: () => textOf(value),
      list: () =>
        isSeq(value)
          ? value.items.map(textOf)
          : textOf(value)
              .split(/\s*,\s*/)
              .filter(Boolean),
      fields: () => fieldsOf(value),
    }));
  };
  return fieldsOf(parse().contents);
}
