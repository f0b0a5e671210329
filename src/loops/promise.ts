/** The completion promise, for `loop` and the Stop hook alike. Free of imports, because the hook must start fast. */

export const DEFAULT_PROMISE = 'TASK_COMPLETE';

const FENCE = /^(`{3,}|~{3,})/;
const EMPHASIS_AND_STOP = /^[*_]*[.!]?[*_]*$/;
/** Words that show the tag is only being mentioned: "I will print …", "not yet …", "when done: …". */
const MENTION_WORDS =
  /\b(not|never|cannot|without|will|would|shall|should|must|going to|about to|when|whenever|once|until|unless|if|before|later|yet|instructions?|prompt|asked|told|supposed|example|e\.g)\b|n['’]t\b|['’](ll|d)\b/i;
/** A sentence that runs on into the tag: "… ends with", "… is", "… output". */
const UNFINISHED_SENTENCE =
  /\b(is|be|as|with|by|for|of|to|the|an?|tag|token|marker|(output|print|emit|say|write|writ|give|giv|use|us|send|reply|respond|return|include|signal)(s|t?ing)?)$/i;

export function promiseTag(promise: string): string {
  return `<promise>${promise}</promise>`;
}

/** Why this text could never be given as a promise, if so. */
export function promiseProblem(promise: string): string | undefined {
  if (promise.trim() === '') return 'must not be empty';
  if (/[\r\n]/.test(promise)) return 'must be one line';
  return /<\/?promise>/.test(promise) ? 'must be the text alone, without the <promise> tags' : undefined;
}

/** Follows the user's prompt. The tag stands inside a sentence, so that no echo of this text can end the loop. */
export function promiseInstructions(promise: string): string {
  return [
    `When the whole task is done, and you have checked that it is, put ${promiseTag(promise)} on a line of its own`,
    'at the end of your final message, as plain text. That is a statement of fact, and it ends the loop: never give it to',
    'get out of a task that is unfinished or stuck. Until then leave the tag out, and say what is done and what remains.',
  ].join('\n');
}

/**
 * Whether an agent's final message gives the promise: on a line of its own, or as its last words.
 * A mention in a sentence, a quotation, code, or an echo of `prompt` does not.
 */
export function givesPromise(message: string, promise: string, prompt = ''): boolean {
  const promptLines = nonEmptyLines(prompt).map((line) => line.trim());
  const lines = nonEmptyLines(message);
  let fence: string | undefined;
  return lines.some((line, index) => {
    const text = line.trim();
    const marks = FENCE.exec(text)?.[1];
    if (fence) {
      if (marks === text && marks.startsWith(fence)) fence = undefined;
      return false;
    }
    if (marks && !text.includes(marks, marks.length)) fence = marks;
    const isLast = index === lines.length - 1;
    const isIndentedCode = /^( {4}|\t)/.test(line) && (!isLast || /:\s*$/.test(lines[index - 1] ?? ''));
    const isQuoted = fence !== undefined || text.startsWith('>') || (isIndentedCode && index > 0);
    const lead = isQuoted ? undefined : wordsBeforeTag(text, promise);
    if (lead === undefined) return false;
    if (lead === '') return !isEchoed(lines, index, promptLines);
    const isRepeated = promptLines.some((said) => wordsBeforeTag(said, promise) && text.endsWith(said));
    return isLast && !isRepeated && standsApart(lead);
  });
}

function nonEmptyLines(text: string): string[] {
  return text.split(/\r\n?|\n/).filter((line) => line.trim() !== '');
}

/** Undefined where the line does not end in the tag. */
function wordsBeforeTag(line: string, promise: string): string | undefined {
  const open = line.lastIndexOf('<promise>');
  const close = line.indexOf('</promise>', open);
  if (open === -1 || close === -1) return undefined;
  const isExact = line.slice(open + '<promise>'.length, close).trim() === promise.trim();
  const isAtEnd = EMPHASIS_AND_STOP.test(line.slice(close + '</promise>'.length));
  return isExact && isAtEnd ? line.slice(0, open).replace(/[*_]{1,3}$/, '') : undefined;
}

/** A prompt may itself show the tag on a line of its own. Its echo brings the neighbouring line along. */
function isEchoed(lines: string[], index: number, promptLines: string[]): boolean {
  const at = (offset: number) => lines[index + offset]?.trim();
  const follows = (place: number, offset: number) => {
    const neighbour = promptLines[place + offset];
    // A fence or a rule could stand in any message.
    return neighbour !== undefined && /\p{L}/u.test(neighbour) && at(offset)?.endsWith(neighbour) === true;
  };
  return promptLines.some((line, place) => line === at(0) && (follows(place, -1) || follows(place, 1)));
}

/** "All tests pass. <tag>" gives it. "When they pass I will print <tag>" does not. */
function standsApart(lead: string): boolean {
  const isInQuotes = /["'`“‘«(]$/.test(lead) || (lead.match(/["“”]/g)?.length ?? 0) % 2 === 1;
  const sentence = (lead.split(/(?<!\be\.g)[.!?][*_)"”]*(?:\s+|$)/).at(-1) ?? '').trim();
  return !isInQuotes && !MENTION_WORDS.test(sentence) && !UNFINISHED_SENTENCE.test(sentence);
}
