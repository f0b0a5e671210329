import { Lexer } from 'marked';
import { lineAt, MAX_NESTING } from '../system/text.ts';

// marked recurses once for each quote or list that a line opens.
const TOO_DEEP = new RegExp(
  `^(?:[ \\t]*(?:>|[-*+][ \\t]|\\d{1,9}[.)][ \\t])){${MAX_NESTING + 1}}|^ {${MAX_NESTING * 4}} *(?:[-*+]|\\d+[.)]) `,
  'm',
);

/** A top-level piece of a Markdown document. Code fences hide whatever looks like structure inside them. */
export interface Block {
  raw: string;
  line: number;
  heading?: { depth: number; text: string };
  code?: { language: string; text: string };
}

/** The first line that is nested past the limit, and why it is refused. */
export function findTooDeep(markdown: string): { line: number; reason: string } | undefined {
  const match = TOO_DEEP.exec(markdown);
  return match
    ? { line: lineAt(markdown, match.index), reason: `it is nested more than ${MAX_NESTING} levels deep` }
    : undefined;
}

export function readBlocks(markdown: string): Block[] {
  let line = 1;
  return new Lexer().blockTokens(markdown.replace(/^(#+)\u00a0/gm, '$1 '), []).map((token) => {
    const block: Block = { raw: token.raw, line };
    line += token.raw.split('\n').length - 1;
    if (token.type === 'heading' && /^\s*#/.test(token.raw)) block.heading = { depth: token.depth, text: token.text };
    if (token.type === 'code' && token.codeBlockStyle !== 'indented')
      block.code = { language: token.lang ?? '', text: token.text };
    return block;
  });
}

export interface Part {
  /** Without its `#` marks. */
  title: string;
  line: number;
  blocks: Block[];
}

/** Cuts at each heading that `isTitle` accepts. The first part, with an empty title, is what comes before them. */
export function splitAtHeadings(blocks: readonly Block[], isTitle: (text: string, depth: number) => boolean): Part[] {
  const parts: Part[] = [{ title: '', line: blocks[0]?.line ?? 1, blocks: [] }];
  for (const block of blocks) {
    const { heading, line } = block;
    if (heading && isTitle(heading.text, heading.depth)) parts.push({ title: heading.text, line, blocks: [] });
    else parts.at(-1)?.blocks.push(block);
  }
  return parts;
}
