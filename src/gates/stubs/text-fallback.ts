import { posix } from 'node:path';
import { lineFinder } from '../source/lines.ts';
import type { Match } from '../source/scan.ts';
import { judgeComment } from './comments.ts';

const SLASHES = String.raw`(?<![:\\])//.*|/\*[^]*?(?:\*/|(?![^]))`;
const HASH = String.raw`(?<=^|\s)#.*`;
const MARKUP = '<!--[^]*?-->';
const STRINGS = [
  `"""[^]*?"""|'''[^]*?'''`,
  String.raw`<<[<~-]?["']?(?<tag>[A-Z_]+)\b[^]*?^\s*\k<tag>\b`,
  String.raw`^(?<indent> *)\S.*: [|>][+-]?$(?:\n(?:\k<indent> .*)?$)*`,
  String.raw`(?<!\\)"(?:\\.|[^"\\])*"|(?<![\w\\])'(?:\\.|[^'\\\n])*'`,
  '`[^`]*`',
].join('|');

const COMMENT_SYNTAX = [
  {
    names: /\.([ch](pp|xx)?|cc|hh|cs|kts?|scala|swift|dart|mm?|groovy|gradle|zig|sol|proto|s?css|less)$/,
    comment: SLASHES,
  },
  {
    names: /\.(rb|rake|(ba|z)?sh|p[lm]|r|jl|exs?|nim|cr|ps1|ya?ml|toml|cmake|mk|pyx)$|^(Docker|Make|Rake|Gem)file/i,
    comment: HASH,
  },
  { names: /\.(php|tf)$/, comment: `${SLASHES}|${HASH}` },
  { names: /\.(sql|lua|hs|elm)$/, comment: String.raw`--.*|/\*[^]*?\*/` },
  { names: /\.(vue|svelte|astro)$/, comment: `${MARKUP}|${SLASHES}` },
  { names: /\.(html?|xml)$/, comment: MARKUP },
].map(({ names, comment }) => ({ names, tokens: new RegExp(`(?<comment>${comment})|${STRINGS}`, 'gm') }));

/** A statement that gives up, at the start of a line or of a body. */
const GIVES_UP =
  /(?<=(?:^|[{=]|=>)[ \t]{0,40})(?:TODO\(|\?\?\?$|(?:throw|raise) (?:new )?[\w.\\]*(?:NotImplemented|Unimplemented)\w*|(?:throw|raise|fatalError|error|die)\b[\w .:\\(]{0,40}["'](?:not (?:yet )?implemented(?: yet)?|unimplemented|todo)\W)/gim;
const FUNCTION_START = /^(?!\W*(if|else|switch|case|catch|when|for|while)\b).*\)[^(){}]*(\{|=>?)\s*$/;
const MAY_BE_ABSTRACT = /\b(override|virtual|abstract|open|protected)\b/;

/** For languages without a grammar. Only files whose comment syntax is known are read, and strings are stepped over. */
export function scanText(path: string, text: string, isProduct: boolean): Match<'stubs'>[] {
  const name = /^#!.*sh\b/.test(text) ? 'script.sh' : posix.basename(path);
  const syntax = COMMENT_SYNTAX.find(({ names }) => names.test(name));
  if (!syntax) return [];
  const tokens = [...text.matchAll(syntax.tokens)];
  const lineAt = lineFinder(text);
  const comments = tokens.flatMap(({ 0: token, index, groups }) =>
    groups?.comment ? judgeComment({ text: token, line: lineAt(index) }, isProduct) : [],
  );
  const isCode = (at: number) => !tokens.some(({ 0: token, index }) => index <= at && at < index + token.length);
  const hits = isProduct && !/\.(ya?ml|toml|html?|xml)$/.test(name) ? [...text.matchAll(GIVES_UP)] : [];
  const statements = hits
    .filter(({ 0: hit, index }) => isCode(index) && !hit.startsWith('todo('))
    .map(({ 0: hit, index }): Match<'stubs'> => {
      const lead = text.slice(Math.max(0, index - 300), index).trimEnd();
      const leadLines = lead.replace(/\s*\{$/, ' {').split('\n');
      const signature = leadLines.at(-1) ?? '';
      const isWholeBody = FUNCTION_START.test(signature) && !MAY_BE_ABSTRACT.test(signature);
      return {
        rule: 'not-implemented',
        line: lineAt(index),
        identity: signature,
        message: 'This code says that it is not implemented.',
        remedy: 'Implement it.',
        certain: isWholeBody || (hit === 'TODO(' && /\.kts?$/.test(name)),
      };
    });
  return [...comments, ...statements];
}
