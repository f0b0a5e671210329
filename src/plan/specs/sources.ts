import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readTextFile } from '../../system/decode.ts';
import { exists } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import { unlessMissing } from '../../system/files.ts';
import { joinSpec, type SpecFile } from './spec.ts';

const MAX_MEGABYTES = 5;
const MAX_FILES = 200;
const SPEC_NAME = /\.(md|markdown|txt|json|ya?ml)$/i;
/** Why and what come before how. */
const FIRST = ['proposal.md', 'spec.md', 'requirements.md'];

/** A source that is no file, or that is gone, is taken from `kept`, so that a run outlives its input. */
export function readSources(root: string, sources: readonly string[], kept: readonly SpecFile[]): SpecFile[] {
  const all = sources.flatMap((source) => {
    const copies = kept.filter((file) => file.source === source);
    if (copies[0] && (copies[0].isCopy || !exists(resolve(root, source)))) return copies;
    const names = listSource(root, source);
    if (names.length === 0) {
      throw new UsageError(`The folder ${source} holds no spec.`, 'It needs a .md, .txt, .json or .yaml file.');
    }
    if (names.length > MAX_FILES) throw tooLarge(`${source} holds more than ${MAX_FILES} documents`);
    const read = (name: string) => readTextFile(resolve(root, name), { label: 'spec', mayBeEmpty: name !== source });
    return names.map((name) => ({ source, name, text: read(name) }));
  });
  const files = all.filter(({ name }, index) => all.findIndex((other) => other.name === name) === index);
  if (files.every(({ text }) => text.trim() === ''))
    throw new UsageError(`The spec ${sources.join(', ')} is empty.`, 'Write it, then run again.');
  if (joinSpec(files).length > MAX_MEGABYTES * 2 ** 20 + 1) throw tooLarge(`the limit is ${MAX_MEGABYTES} MB`);
  return files;
}

/** A file itself, or the documents in and below a folder, hidden ones left out. */
export function listSource(root: string, source: string): string[] {
  const isFolder = unlessMissing(() => statSync(resolve(root, source)))?.isDirectory();
  return isFolder ? listDocuments(root, source) : [source];
}

function listDocuments(root: string, folder: string): string[] {
  const rank = (name: string) => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  const entries = readdirSync(resolve(root, folder), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((a, b) => rank(a.name) - rank(b.name) || a.name.localeCompare(b.name, 'en', { numeric: true }));
  return entries.flatMap((entry) => {
    const name = join(folder, entry.name);
    if (entry.isDirectory()) return listDocuments(root, name);
    return SPEC_NAME.test(name) ? name : [];
  });
}

function tooLarge(reason: string): UsageError {
  return new UsageError(`The spec is too large: ${reason}.`, 'Name fewer files, or cut them down.');
}
