import type { Match } from '../source/scan.ts';

export interface Comment {
  text: string;
  line: number;
}

const MARKER = /(?<![\w./\\$%=<'"`-])(TODO|FIXME|XXX|HACK)(?![\w/'"`>=]|\.\w|-[a-z])/gi;
const COMMENT_SIGNS = /^[\s/*#!;<>@[({-]*|(\*\/|-->)$/g;
/** Longer lines are data, and some patterns take quadratic time. */
const MAX_LINE_LENGTH = 1000;
/** After these the word is a noun in a sentence, as in "TODO items are sorted". */
const PROSE =
  /^(\s+(lists?|items?|apps?|comments?|markers?|entr(y|ies)|tasks?|status|state|columns?|tags?|notes?|keywords?|tests?|directives?|and|or|is|are|returns|represents|means)\b|\s*([,/|→]|->|=>)\s*[A-Z]{3})/;
/** All of a heading in a program that keeps todos, as in "TODO API routes". It may still be a terse marker. */
const HEADING =
  /^( (REST|API|CRUD|data|models?|schema|types?|store|service|repository|controller|router|routes?|endpoints?|handlers?|component|manager|layer|operations)){1,3}\.?$/i;
/** Text that introduces a marker as an example. Except after "e.g.", a comment sign must follow it. */
const QUOTING =
  /\be\.g\.[,:]?\s*$|\b(e\.g\.|i\.e\.|examples?|for instance|such as|like|as in)[,:]?\s*(\/[/*]+|#+|(<!)?--)\s*$/i;
const IMPERATIVE = /^\W*(implement|fix|add|handle|finish|remove|replace|write|make|support|complete|fill|validate)\b/i;

/** What an agent writes in place of the work. */
const ADMITS_STUB =
  /\bin an? (real|full|complete|proper|production) implementation\b|\b(real|actual) implementation (would|goes here|will go here)|^(\.\.\.|…)\s*(the )?(rest of|remaining|existing) (the )?(code|implementation|logic|methods)|^(your |the )?(code|implementation|logic) goes here|^(add )?your (code|implementation|logic) here|^implement (me|this|later)( later)?\W*$|^(placeholder|stub) implementation\W*$/i;
const HINT =
  /\bin an? real(-world)? (app|application|system|scenario)\b|\b(simplified|placeholder|dummy|temporary) (implementation|logic)\b|\bhard-?coded? (\w+ ){0,3}(for now|(for|to pass) (the )?tests?)\b/i;

/** A cheap test of a whole text: without a hit, `judgeComment` finds nothing in it. */
export const COMMENT_PREFILTER =
  /\b(todo|fixme|xxx|hack|in an? (real|full|complete|proper|production)|(real|actual) implementation|(goes|code|logic|implementation) here|implement (me|this|later)|hard-?coded?|(rest of|remaining|existing|simplified|placeholder|stub|dummy|temporary) (the )?(code|logic|methods|implementation))\b/i;

export function commentLines(text: string): string[] {
  return text.split('\n').map((line) => line.slice(0, MAX_LINE_LENGTH).trim().replace(COMMENT_SIGNS, '').trim());
}

/** `isProduct` is false in tests and examples, which may well say what real code would do. */
export function judgeComment({ text, line }: Comment, isProduct: boolean): Match<'stubs'>[] {
  if (!COMMENT_PREFILTER.test(text)) return [];
  const isDoc = /^(\/\*\*|\/\/[/!])/.test(text);
  return commentLines(text).flatMap((words, offset): Match<'stubs'>[] => {
    const place = { line: line + offset, identity: words.slice(0, 40) };
    const marker = findMarker(words);
    if (marker) {
      const message = `A ${marker.word} comment marks unfinished work.`;
      return [
        { ...place, rule: 'marker', message, remedy: 'Do the work and remove the comment.', certain: marker.certain },
      ];
    }
    const unquoted = withoutQuotes(words);
    const confesses = ADMITS_STUB.test(unquoted);
    if (!isProduct || !(confesses || HINT.test(unquoted))) return [];
    const message = 'A comment says that this stands in for the real code.';
    return [{ ...place, rule: 'placeholder', message, remedy: 'Write the real code.', certain: confesses && !isDoc }];
  });
}

function findMarker(line: string): { word: string; certain: boolean } | undefined {
  const words = withoutQuotes(line);
  const markers = [...words.matchAll(MARKER)].flatMap(({ 0: word, index }) => {
    const before = words.slice(0, index);
    const certain = certaintyOfMarker(word, before, words.slice(index + word.length));
    return certain === undefined ? [] : { word: word.toUpperCase(), certain: certain && !QUOTING.test(before) };
  });
  return markers.find(({ certain }) => certain) ?? markers[0];
}

/** Returns true for a certain marker, false for a possible one, and undefined for an ordinary word. */
function certaintyOfMarker(word: string, before: string, after: string): boolean | undefined {
  const isPlainWord = /xxx|hack/i.test(word);
  const isLabel = /^(\([^)]+\))?\s*:(?!:)/.test(after);
  if (word !== word.toUpperCase()) {
    if (before !== '') return undefined;
    if (/fixme/i.test(word) || (!isPlainWord && IMPERATIVE.test(after) && (isLabel || word === 'todo'))) return true;
    // "todo: the item to add" describes a parameter.
    if (isLabel) return /^\W*(the|an?)\b/i.test(after) ? undefined : word === 'todo';
    return after === '' && word === 'todo' ? false : undefined;
  }
  if (PROSE.test(after) || /\b(an?|the|no|any|each|as|to|of)\s+$/i.test(before)) return undefined;
  if (word === 'XXX' && /^[\s:-]*(X{2}|\d)/.test(after)) return undefined;
  if (word === 'TODO' && HEADING.test(after)) return false;
  if (before === '' || (isLabel && (word !== 'XXX' || /[.;] $/.test(before)))) return true;
  if (isPlainWord) return undefined;
  return /([.;(]|\s-|\/\/|#)\s*$/.test(before) && (after === '' || IMPERATIVE.test(after));
}

function withoutQuotes(line: string): string {
  return line.replace(/`[^`]*`|"[^"]*"|(?<!\w)'[^']*'(?!\w)/g, '""');
}
