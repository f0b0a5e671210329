import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { MAX_TEXT_MEGABYTES, MEGABYTE, readBytes } from '../../system/decode.ts';
import { exists } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import { unlessMissing } from '../../system/files.ts';
import { readDocument } from './document.ts';
import { joinSpec, MAX_FILE_MEGABYTES, MAX_FILES, type SpecFile, tooLarge } from './spec.ts';

const SPEC_NAME = /\.(md|markdown|txt|json|ya?ml|docx|pdf)$/i;
const CONVERTED = /\.(docx|pdf)$/i;
/** Word's lock files, and what archives and Windows leave behind. */
const JUNK_FILES = /^(\.|~\$|(node_modules|__MACOSX|Thumbs\.db|desktop\.ini)$)|:Zone\.Identifier$/;
/** These files say why and what to build, so they are read before those that say how. */
const FIRST = ['proposal.md', 'spec.md', 'requirements.md'];

/** A source that is not a file, or no longer exists, is taken from the stored copies in `kept`. */
export function readSources(root: string, sources: readonly string[], kept: readonly SpecFile[]): SpecFile[] {
  const all = sources.flatMap((source) => {
    const copies = kept.filter((file) => file.source === source);
    if (copies[0] && (copies[0].isCopy || !exists(resolve(root, source)))) return copies;
    return readSource(root, source, copies);
  });
  const files = all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
  if (files.every(({ text }) => text.trim() === ''))
    throw new UsageError(`The spec ${sources.join(', ')} is empty.`, 'Write it, then run again.');
  if (joinSpec(files).length > MAX_TEXT_MEGABYTES * MEGABYTE + 1)
    throw tooLarge('The spec', `the limit is ${MAX_TEXT_MEGABYTES} MB`);
  return files;
}

function readSource(root: string, source: string, kept: readonly SpecFile[]): SpecFile[] {
  const names = listSource(root, source);
  if (names.length > MAX_FILES) throw tooLarge('The spec', `${source} holds more than ${MAX_FILES} documents`);
  const refusals = new Map<string, UsageError>();
  const files = names.flatMap((name): SpecFile[] => {
    const subject = `The spec ${resolve(root, name)}`;
    const before = kept.find((file) => file.name === name);
    try {
      const bytes = readBytes(resolve(root, name), subject, MAX_FILE_MEGABYTES);
      return [{ source, name, ...readDocument(bytes, subject, { mayBeEmpty: name !== source, kept: before }) }];
    } catch (error) {
      // Skip an unreadable document, such as a scan. But one that was read before may be half saved, so that is an
      // error.
      if (!(error instanceof UsageError) || !CONVERTED.test(name) || before) throw error;
      refusals.set(`${name} (${error.message.slice(subject.length + 1, -1)})`, error);
      return [];
    }
  });
  const [first] = files;
  const [refusal] = refusals.values();
  if (!first)
    throw (
      refusal ??
      new UsageError(`The folder ${source} holds no spec.`, 'It needs a .md, .txt, .json, .yaml, .docx or .pdf file.')
    );
  if (refusal) first.leftOut = [...refusals.keys()];
  return files;
}

/** A file itself, or the documents in and below a folder, hidden ones left out. */
export function listSource(root: string, source: string): string[] {
  return isFolder(root, source) ? listFolder(root, source).filter((name) => SPEC_NAME.test(name)) : [source];
}

/** Lists the files in a folder that are not spec documents. */
export function listOthers(root: string, source: string): string[] {
  return isFolder(root, source) ? listFolder(root, source).filter((name) => !SPEC_NAME.test(name)) : [];
}

function isFolder(root: string, source: string): boolean {
  return unlessMissing(() => statSync(resolve(root, source)))?.isDirectory() ?? false;
}

function listFolder(root: string, folder: string): string[] {
  const rank = (name: string) => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  const entries = readdirSync(resolve(root, folder), { withFileTypes: true })
    .filter(({ name }) => !JUNK_FILES.test(name))
    .sort((a, b) => rank(a.name) - rank(b.name) || a.name.localeCompare(b.name, 'en', { numeric: true }));
  return entries.flatMap((entry) =>
    entry.isDirectory() ? listFolder(root, join(folder, entry.name)) : join(folder, entry.name),
  );
}
