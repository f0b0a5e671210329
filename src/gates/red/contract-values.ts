import type { Contract } from '../../plan/plan.ts';
import { ERROR_PREFIX } from '../../plan/plan-format.ts';
import { oneLine } from '../../system/text.ts';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { isSameFile, titleFits } from '../results/test-names.ts';
import { belongsToTests } from '../source/file-kinds.ts';
import { type FoundTest, outlineChange } from '../source/outline/index.ts';
import { callOf } from '../source/tree/calls.ts';
import { field, selfAndAncestors, type Tree, walk } from '../source/tree/tree.ts';
import { testsNamed } from './contract-tests.ts';
import type { Proof } from './index.ts';

const NUMBER = /(?<![\w.])-?\d[\d_]*(\.\d+)?(e[+-]?\d+)?/g;
const QUOTED = /"((?:\\.|[^"\\])*)"|(?<!\w)'((?:\\.|[^'\\])*)'(?!\w)/g;
const EXPECTS_ERROR = /throw|reject|raise|catch|except|err|fail|panic|invalid|status|exit|code|\.ok\b|\b[45]\d\d\b/i;

/** A test may compute its values, or use other units, so none of this is certain. */
export async function judgeContractValues(
  contracts: Contract[],
  proofs: Proof[],
  files: ChangedFile[],
): Promise<GateFinding[]> {
  const changes = await Promise.all(files.map(outlineChange));
  const tests = changes.flatMap(({ after }) => after?.tests ?? []);
  const data = changes.flatMap(({ file, after }) =>
    belongsToTests(file.path) && !after?.tests.length ? (file.after ?? []) : [],
  );
  return contracts.flatMap((contract): GateFinding[] => {
    const ref = proofs.find((proof) => proof.contract === contract.name)?.test;
    const inFile = tests.filter(({ file }) => ref && (!ref.file || isSameFile(file, ref.file)));
    const named = ref
      ? [...testsNamed(ref.name, inFile), ...inFile.filter(({ name }) => titleFits(name, ref.name))]
      : [];
    const fault = named[0] && faultOf(contract, named.map(codeOf).join(' '), data.join(' '));
    if (!named[0] || !fault) return [];
    const { file, line, name } = named[0];
    const remedy = 'Check that the test asks what the contract says.';
    return [
      {
        gate: 'red',
        rule: 'contract-unchecked',
        file,
        line,
        message: `The test "${name}" ${fault}.`,
        remedy,
        certain: false,
      },
    ];
  });
}

function faultOf({ input, expected }: Contract, code: string, data: string): string | undefined {
  const isError = expected.startsWith(ERROR_PREFIX);
  if (isError && !EXPECTS_ERROR.test(code))
    return `asserts no error, though its contract expects \`${oneLine(expected, 80)}\``;
  const text = `${code} ${data}`;
  const numbers = new Set(text.match(NUMBER)?.map(magnitude));
  const has = (value: string | number) =>
    typeof value === 'number' ? numbers.has(value) : plain(text).includes(plain(value));
  // A test must contain all of a literal expected value, but may leave out parts of prose and of the input.
  const isValue =
    /^([-\d[{("'].*[\d\]})"']|\S+)$/s.test(expected.trim()) && !/\p{L} +\p{L}/u.test(expected.replace(QUOTED, ''));
  const wanted = valuesIn(expected, isValue);
  const given = valuesIn(input, false);
  if (isValue ? !wanted.every(has) : wanted.length > 0 && !wanted.some(has))
    return `does not hold what its contract expects: \`${oneLine(expected, 80)}\``;
  return given.length > 0 && !given.some(has)
    ? `does not use its contract's input: \`${oneLine(input, 80)}\``
    : undefined;
}

/** Booleans, nulls and zeros are left out: a test can ask for them in too many ways. */
function valuesIn(text: string, isValue: boolean): (string | number)[] {
  if (isValue && /^\p{L}[^\s(]*$/u.test(text))
    return /^(true|false|null|none|nil|undefined|ok|empty)$/i.test(text) ? [] : [text];
  const strings = [...text.matchAll(QUOTED)].flatMap(({ 0: whole, index }) =>
    text[index + whole.length] === ':' ? [] : whole,
  );
  const rest = text.replace(QUOTED, '');
  return [
    ...strings,
    ...(rest.match(/\b[A-Z]\w+(Error|Exception)\b/g) ?? []),
    ...(rest.match(NUMBER)?.map(magnitude).filter(Boolean) ?? []),
  ];
}

/** The test without its title, and the constants, tables, hooks and helpers that it may use. */
function codeOf({ node, fn, name, outline }: FoundTest): string {
  const isTitle = (word: string) => word.replace(/^["'`]|["'`]$/g, '') === name || word === field(fn, 'name')?.text;
  const loops = selfAndAncestors(node).flatMap(
    (outer) => (outer.type.startsWith('for_') ? field(outer, 'right') : tableOf(outer)) ?? [],
  );
  const words = new Set([...wordsIn(node).filter((word) => !isTitle(word)), ...loops.flatMap(wordsIn)]);
  const unused = new Set(outline.support.filter(({ imported, isFrame }) => !imported && !isFrame));
  // The loop also visits the words that it adds, so helpers of helpers are included.
  for (const word of words) {
    for (const piece of unused) {
      const isHook = piece.names.length === 0 || /^(async )?def set_?up/i.test(piece.node.text);
      if ((isHook || piece.names.includes(word)) && unused.delete(piece))
        for (const more of wordsIn(piece.node)) words.add(more);
    }
  }
  return [...words].join(' ');
}

/** `rows.forEach` or `describe.each(rows)`, around a test. */
function tableOf(node: Tree): Tree | undefined {
  return /^(each|forEach)$/.test(callOf(node)?.name ?? '') ? field(node, 'function') : undefined;
}

function wordsIn(tree: Tree): string[] {
  return walk(tree).flatMap(({ type, text, children }) => {
    if (children.length === 0 || type.includes('string')) return text;
    return /^(raise|throw|catch|except)_/.test(type) ? type : [];
  });
}

function magnitude(text: string): number {
  return Math.abs(Number(text.replaceAll('_', '')));
}

function plain(text: string): string {
  return text.toLowerCase().replace(/\\[nrt]|[^\p{L}\p{N}]/gu, '');
}
