import { UsageError } from '../../system/errors.ts';

/** One text of a spec. */
export interface SpecFile {
  /** What the user named: a file or a folder, from the repository's root where it lies inside; or stdin, or an issue. */
  source: string;
  name: string;
  text: string;
  /** It came from stdin or GitHub, so there is no file to read again. */
  isCopy?: boolean;
  /** The hash of the Word or PDF file that the text came from, so that it is converted only once. */
  digest?: string;
  /** Its embedded pictures, and the files that it links to. */
  assets?: Asset[];
  /** The linked or neighbouring files that the agents do not get, each with the reason. */
  leftOut?: string[];
}

/** A file that agents get beside their prompt. */
export interface Asset {
  /** As the spec writes it. */
  name: string;
  base64: string;
  isEmbedded?: boolean;
}

/** Why the spec does not ask for an item now. */
export type Exemption = 'deferred' | 'optional' | 'out of scope' | 'cancelled' | 'to be removed';

/** A requirement or a task: all that the program takes from a spec. */
export interface SpecItem {
  id: string;
  text: string;
  isDone: boolean;
  /**
   * What happens if a plan leaves the item out. `required`: the plan is refused. `tracked`: the same, unless the plan
   * uses no such id at all, since we made these ids up or they only number the steps. `check`: it is left to a person.
   */
  weight: 'required' | 'tracked' | 'check';
  /** The id of the task that it is part of. */
  parent?: string;
  exemption?: Exemption;
}

/** Whether a plan has to account for it. */
export function isOpen({ isDone, exemption }: SpecItem): boolean {
  return !isDone && !exemption;
}

/** The result of parsing one file, or a whole spec. */
export interface Reading {
  items: SpecItem[];
  /** The text without done marks and layout, so that ticking a box or saving again does not count as a change. */
  normalizedText: string;
  /** Messages about text that looks like items but could not be read as any. */
  unread: string[];
}

export const STDIN = 'stdin';
/** The limit for one file with its pictures, and also for all linked files together. */
export const MAX_FILE_MEGABYTES = 50;
export const MAX_FILES = 200;

export function copyOf(source: string, text: string): SpecFile {
  return { source, name: source, text: `${text.replace(/\r\n?/g, '\n').trimEnd()}\n`, isCopy: true };
}

export function brokenSpec(name: string, line: number, reason: string): UsageError {
  return new UsageError(`The spec ${name}, line ${line}: ${reason}.`, 'Correct it, then run again.');
}

export function tooLarge(subject: string, reason: string): UsageError {
  return new UsageError(`${subject} is too large: ${reason}.`, 'Split it or cut it down.');
}

/** Joins the files into the one text that agents read. */
export function joinSpec(files: readonly SpecFile[]): string {
  return files.map(({ name, text }) => (files.length > 1 ? `==> ${name} <==\n\n${text}` : text)).join('\n');
}

export function sourcesOf(files: readonly SpecFile[]): string[] {
  return [...new Set(files.map(({ source }) => source))];
}
