import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { MEGABYTE, readBytes } from '../../system/decode.ts';
import { UsageError } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { readDocument } from './document.ts';
import { findLinks, findRemotePictures } from './links.ts';
import { listOthers } from './sources.ts';
import { type Asset, MAX_FILE_MEGABYTES, MAX_FILES, type SpecFile, STDIN } from './spec.ts';

/**
 * Copies the files that a spec links to, since a workspace has no uncommitted files and none from outside the
 * repository.
 */

const PICTURE = /\.(png|jpe?g|gif|webp|svg|bmp|avif|heic|tiff?)$/i;
const DOCUMENT = /\.(md|markdown|docx|pdf)$/i;

interface Wanted {
  name: string;
  /** The real path. Undefined where there is no such file. */
  path?: string;
}

/** Adds to each file what it links to, and to a folder's last file whatever else the folder holds. */
export function withAssets(root: string, files: readonly SpecFile[], kept: readonly SpecFile[]): SpecFile[] {
  const seen = new Set(files.map(({ name }) => realPathOf(resolve(root, name))));
  const budget = { files: MAX_FILES, bytes: MAX_FILE_MEGABYTES * MEGABYTE };
  // People also write paths from the repository's root, with or without a slash before them.
  const linksOf = (text: string, folder: string): Wanted[] =>
    findLinks(text).map(({ name, path }) => ({
      name,
      path: realPathOf(resolve(folder, path)) ?? realPathOf(join(root, path)),
    }));

  const collect = (file: SpecFile, home: string, queue: Wanted[]): SpecFile => {
    const before = kept.find(({ name }) => name === file.name)?.assets ?? [];
    const assets = new Map(file.assets?.map((asset) => [asset.name, asset]));
    const leftOut = new Set([
      ...(file.leftOut ?? []),
      ...findRemotePictures(file.text).map((address) => `${oneLine(address, 60)} (no address is fetched)`),
    ]);
    for (const { name, path } of queue) {
      const isSkipped = path ? seen.has(path) || !statSync(path).isFile() : assets.has(name);
      if (isSkipped) continue;
      seen.add(path);
      const found = path ? (refusalOf(path, root, home, budget) ?? readAsset(name, path)) : storedAsset(name, before);
      if (typeof found === 'string') {
        leftOut.add(`${oneLine(name, 100)} (${found})`);
        continue;
      }
      for (const asset of found.assets) assets.set(asset.name, asset);
      // In the repository, an agent can follow the further links itself.
      if (path && DOCUMENT.test(path) && !isInside(root, path)) queue.push(...linksOf(found.text, dirname(path)));
    }
    return {
      ...file,
      assets: assets.size > 0 ? [...assets.values()] : undefined,
      leftOut: leftOut.size > 0 ? [...leftOut] : undefined,
    };
  };

  return files.map((file, index) => {
    const isLastOfSource = files[index + 1]?.source !== file.source;
    const others = isLastOfSource && !file.isCopy ? listOthers(root, file.source) : [];
    const home = file.isCopy ? root : dirname(resolve(root, file.name));
    // Anyone may have written an issue, so it cannot ask for files of this machine.
    const links = file.isCopy && file.source !== STDIN ? [] : linksOf(file.text, home);
    const folder = others.length > 0 ? resolve(root, file.source) : home;
    return collect(file, realPathOf(folder) ?? folder, [
      ...links,
      ...others.map((name) => ({ name, path: realPathOf(resolve(root, name)) })),
    ]);
  });
}

/** A spec may come from a stranger, and a link in it must not carry a key or an `.env` file into the sandbox. */
function refusalOf(
  path: string,
  root: string,
  home: string,
  budget: { files: number; bytes: number },
): string | undefined {
  const isHidden = (folder: string) => /(^|\/)\.(?!\.\/)/.test(relative(folder, path));
  const isNear = [root, home].some((folder) => isInside(folder, path) && !isHidden(folder));
  const isForReading = (PICTURE.test(path) || DOCUMENT.test(path)) && (isInside(root, path) || !isHidden(home));
  if (!isNear && !isForReading) return "hidden, or outside the repository and the spec's folder";
  const { size } = statSync(path);
  if (budget.files === 0 || size > budget.bytes)
    return `past the limit of ${MAX_FILES} files and ${MAX_FILE_MEGABYTES} MB`;
  budget.files -= 1;
  budget.bytes -= size;
  return undefined;
}

/** Falls back to the run's stored copy of a file that no longer exists. */
function storedAsset(name: string, stored: readonly Asset[]): ReturnType<typeof readAsset> {
  const copy = stored.find((asset) => asset.name === name);
  return copy ? { assets: [copy], text: '' } : 'not found';
}

/** Returns the reason, as a string, if the file cannot be read. */
function readAsset(name: string, path: string): { assets: Asset[]; text: string } | string {
  try {
    const bytes = readBytes(path, 'it', MAX_FILE_MEGABYTES);
    if (PICTURE.test(path) || /\.pdf$/i.test(path))
      return { assets: [{ name, base64: bytes.toString('base64') }], text: '' };
    const { text, digest, assets = [] } = readDocument(bytes, 'it', { mayBeEmpty: true });
    const own = { name: digest ? `${name}.md` : name, base64: Buffer.from(text).toString('base64') };
    return { assets: [own, ...assets.map(({ name, base64 }) => ({ name, base64 }))], text };
  } catch (error) {
    if (error instanceof UsageError) return error.message.replace(/\.$/, '');
    throw error;
  }
}

function realPathOf(path: string): string | undefined {
  return existsSync(path) ? realpathSync(path) : undefined;
}
