import { UsageError } from '../../system/errors.ts';
import { suggest } from '../../system/suggest.ts';

/** A slash command's arguments, taken apart with no shell: nothing is expanded, and an apostrophe is only that. */
export interface Typed {
  /** Each as `--name` or `--name=value`. */
  flags: string[];
  /** The `@file`s that stand before the text. */
  files: string[];
  /** As it was typed, less the quotes around it. */
  text: string;
}

const CLOSERS: Record<string, string> = { '"': '"', "'": "'", '“': '”', '‘': '’' };
/** Some keyboards turn two hyphens into a dash. Such a flag is refused, not left in the text. */
const FLAG = /^(--[a-z][\w-]*|[—–][a-z]+-[\w-]+|-h)(=|\s+|$)/i;
/** Skips code and quotations, so that the group only captures a flag outside them. */
const TEXT_OR_FLAG = /```.*?```|`[^`\n]*`|"[^"\n]*"|\s(--[a-z][\w-]*|[—–][a-z]+-[\w-]+)(?==|\s|$)/gis;

/** `known` holds usages such as `--jobs <n>`. Flags may stand before the text and after it. */
export function parseTyped(typed: string, known: readonly string[]): Typed {
  const result: Typed = { flags: [], files: [], text: '' };
  let rest = typed.trim();
  const take = (length: number) => {
    rest = rest.slice(length).trimStart();
  };
  const takeWord = () => {
    const end = closingQuote(rest, /^(\s|$)/);
    const word = end ? rest.slice(1, end) : (/^\S*/.exec(rest)?.[0] ?? '');
    take(end ? end + 1 : word.length);
    return word;
  };

  while (rest !== '') {
    const [whole, name] = FLAG.exec(rest) ?? [];
    if (whole && name) {
      const takesValue = usageOf(name, known).includes('<');
      take(whole.length);
      const remedy = `Write ${usageOf(name, known)}.`;
      if (takesValue && (rest === '' || FLAG.test(rest))) throw new UsageError(`${name} needs a value.`, remedy);
      if (!takesValue && whole.endsWith('=')) throw new UsageError(`${name} takes no value.`, remedy);
      if (takesValue) result.flags.push(`${name}=${takeWord()}`);
      else result.flags.push(name === '-h' ? '--help' : name);
    } else if (result.text !== '') {
      throw new UsageError(
        `There is more text after the options: ${rest.slice(0, 40)}`,
        'Put quotes around the whole text, and around any value that has spaces.',
      );
    } else if (/^@\S/.test(rest) && known.includes('@file')) {
      take(1);
      result.files.push(`@${takeWord()}`);
    } else {
      const end = wrappingQuote(rest);
      const length = end ? end + 1 : ([...rest.matchAll(TEXT_OR_FLAG)].find(([, flag]) => flag)?.index ?? rest.length);
      result.text = end ? rest.slice(1, end) : rest.slice(0, length).trimEnd();
      take(length);
    }
  }
  return result;
}

/** Splits a list of paths into words. Quotes, which may follow an `@`, keep a word together. */
export function wordsOf(text: string): string[] {
  const words = text.matchAll(/(@?)(?:"([^"]*)"|'([^']*)')(?=\s|$)|\S+/g);
  return [...words].map(([word, at, double, single]) => (at === undefined ? word : at + (double ?? single)));
}

export function flagValue({ flags }: Typed, name: string): string | undefined {
  return flags.findLast((flag) => flag.startsWith(`${name}=`))?.slice(name.length + 1);
}

/** In `"a" is not "b"` the first quotation has ended before the next begins, so the outer marks are the text's own. */
function wrappingQuote(text: string): number | undefined {
  const end = closingQuote(text, /^(\s+(--|[—–])[a-z]|$)/i);
  return end && /^"[^"]*[^\s"(=[{:]"[\s.,;:]/.test(text.slice(0, end)) ? undefined : end;
}

/** Where the quote that opens `text` is closed: at the first mark that `follows` comes after. */
function closingQuote(text: string, follows: RegExp): number | undefined {
  const closer = CLOSERS[text.charAt(0)];
  if (!closer) return undefined;
  for (let at = text.indexOf(closer, 1); at !== -1; at = text.indexOf(closer, at + 1)) {
    if (follows.test(text.slice(at + 1))) return at;
  }
  return undefined;
}

function usageOf(name: string, known: readonly string[]): string {
  const usages = [...known, '--help', '-h'];
  const names = usages.map((usage) => usage.split(' ')[0] ?? '');
  const usage = usages[names.indexOf(name)];
  if (usage) return usage;
  const meant = suggest(name, names) ?? names.find((other) => other.startsWith(name));
  throw new UsageError(
    `${name} is an unknown option.`,
    `${meant ? `Did you mean ${meant}?` : 'See --help.'} If it belongs to the text, put quotes around the whole text.`,
  );
}
