import { unescape as decodePercents } from 'node:querystring';
import { splitFences } from './fences.ts';

const TARGETS = [
  /\]\(\s*<([^<>\n]{1,1000})>/g,
  // Notion leaves the brackets of a page's title in its path.
  /\]\(\s*((?:[^()<>\n"]|\([^()\n]{0,200}\)){1,1000}?)(?:\s"[^"\n]{0,200}")?\)/g,
  /^ {0,3}\[[^\]^\n]{1,200}\]: *<?([^\s<>]{1,1000})>?(?: +["'(].*)? *$/gm,
  /<(?:img|a|source|video)\b[^<>]{0,500}?\b(?:src|href)=["']([^"'\n]{1,1000})/gi,
  // Obsidian's embeds and Kiro's references.
  /(?:!\[\[|#\[\[file:)([^[\]|\n]{1,1000})/g,
];

export interface Link {
  /** As the spec writes it. */
  name: string;
  path: string;
}

/** The links and pictures of a Markdown text that name a file on this machine. */
export function findLinks(markdown: string): Link[] {
  const prose = splitFences(markdown)
    .prose.join('\n')
    .replace(/`[^`\n]*`/g, '');
  const targets = TARGETS.flatMap((pattern) => [...prose.matchAll(pattern)].map(([, target = '']) => target.trim()));
  return [...new Set(targets)].flatMap((name) => {
    const local = name.replace(/^file:\/\//, '').replace(/[#?].*/, '');
    const path = decodePercents(local.replace(/\\([_()[\]# -])/g, '$1').replaceAll('\\', '/'));
    const isFile = /\.\w{1,10}$/.test(path) && !path.includes('\0') && !/^([a-z][a-z\d+.-]+:|\/\/|www\.)/i.test(local);
    return isFile ? { name, path } : [];
  });
}

/** Lists the URLs of pictures, so that the user can be told that they are not fetched. */
export function findRemotePictures(markdown: string): string[] {
  const pictures = markdown.matchAll(/(?:!\[[^\]\n]{0,200}\]\(<?|<img\b[^<>]{0,500}?src=["'])(https?:[^\s)>"']+)/g);
  return [...pictures].map(([, address = '']) => address);
}
