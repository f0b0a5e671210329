import { isUtf8 } from 'node:buffer';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { AnySession } from '../../state/session.ts';
import { statOf } from '../../system/entries.ts';
import { writeAtomically, writeJson } from '../../system/files.ts';
import type { AttachedFile } from '../port.ts';

interface CallFiles {
  promptFile: string;
  schemaFile?: string;
  remove(): void;
}

/** Puts a call's prompt where its agent may read it: outside the repository, and at the same path after a restart. */
export function writeCallFiles(session: AnySession, name: string, prompt: string, schema?: object): CallFiles {
  const folder = join(ensurePrivateFolder(session), name);
  mkdirSync(folder, { recursive: true });
  const files = { promptFile: join(folder, 'prompt.md'), schemaFile: schema && join(folder, 'schema.json') };
  writeAtomically(files.promptFile, prompt, { durable: false });
  if (files.schemaFile) writeJson(files.schemaFile, schema, { durable: false });
  return { ...files, remove: () => rmSync(folder, { recursive: true, force: true }) };
}

/** Writes the files into the call's folder, which is visible in its sandbox. Returns one line per file, for the prompt. */
export function writeAttached(session: AnySession, call: string, files: readonly AttachedFile[]): string[] {
  return files.map(({ name, origin, bytes }, index) => {
    // The number also keeps a CLI from taking a linked AGENTS.md for its own instructions.
    const cleaned = basename(name)
      .replace(/[#?].*/, '')
      .replace(/[^\w.-]+/g, '_');
    const safeName = `${index + 1}-${cleaned.slice(-80)}`;
    const path = join(ensurePrivateFolder(session), call, 'files', safeName);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, isUtf8(bytes) ? session.mask(bytes.toString()) : bytes);
    return `${name} (of ${origin}): ${path}`;
  });
}

export function removePromptFolder({ record }: AnySession): void {
  if (record.promptFolder && isPrivate(record.promptFolder))
    rmSync(record.promptFolder, { recursive: true, force: true });
  record.promptFolder = undefined;
}

function ensurePrivateFolder(session: AnySession): string {
  const { record } = session;
  if (record.promptFolder && isPrivate(record.promptFolder)) return record.promptFolder;
  record.promptFolder = realpathSync(mkdtempSync(join(tmpdir(), 'angry-ralph-prompts-')));
  session.save();
  return record.promptFolder;
}

// After a reboot the temp folder is empty, and anybody could have made a folder of the same name.
function isPrivate(folder: string): boolean {
  const stat = statOf(folder);
  return /\/angry-ralph-prompts-\w+$/.test(folder) && stat?.isDirectory() === true && stat.uid === process.getuid?.();
}
