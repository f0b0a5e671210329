import { namedChildren, type Tree } from './tree.ts';

const STRING = /^(string|template_string|concatenated_string|(raw_|interpreted_)?string_literal)$/;
const NUMBER = /^(number|integer|float|\w*(int|integer|float|floating_point)_literal)$/;
const PLACEHOLDER = /^(template_substitution|interpolation)$/;

/** Returns the content of a string literal. `spell` renders its placeholders. */
export function stringOf(node: Tree | undefined, spell = (placeholder: Tree) => placeholder.text): string | undefined {
  if (!node?.named || !STRING.test(node.type)) return undefined;
  if (node.type === 'concatenated_string')
    return namedChildren(node)
      .map((part) => stringOf(part, spell))
      .join('');
  const text = namedChildren(node)
    .filter(({ type }) => PLACEHOLDER.test(type))
    .reduceRight(
      (whole, part) => whole.slice(0, part.start - node.start) + spell(part) + whole.slice(part.end - node.start),
      node.text,
    );
  const content = /^\w*#*("""|'''|["'`])([\s\S]*)\1#*$/.exec(text)?.[2] ?? text;
  const normalize = (sequence: string, quote?: string, code?: string) =>
    quote ?? (code ? sequence.toLowerCase() : sequence);
  return content.replace(/\\(?:(['"`])|(x\w\w|u\w{4}|U\w{8})|.)/g, normalize).replaceAll('\r', '');
}

export function numberOf(node: Tree): number | undefined {
  return node.named && NUMBER.test(node.type) ? Number(node.text.replace(/_|[iuf](8|16|32|64|size)$/g, '')) : undefined;
}

/** One spelling for `1.`, `1.0` and `1.00`, for `.5` and `0.5`, and for `1E+3` and `1e3`. */
export function plainNumber(text: string): string {
  const digits = text.toLowerCase().replaceAll('_', '').replace(/^\./, '0.');
  return digits.startsWith('0x')
    ? digits
    : digits.replace(/\.(\d*?)0*(?!\d)/, (_, kept) => (kept ? `.${kept}` : '')).replace('e+', 'e');
}
