import { posix } from 'node:path';
import { groupBy } from '../../system/collections.ts';
import { dependencyFolderOf, isLockFile } from '../../system/paths.ts';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { isTestPath, looksGenerated, vendoredFolderOf } from '../source/file-kinds.ts';
import { languageOf } from '../source/parse.ts';

const MEGABYTE = 1024 * 1024;
const LARGE = 2 * MEGABYTE;
const HUGE = 5 * MEGABYTE;
const HUGE_ASSET = 25 * MEGABYTE;
/** Projects commit large media and text files on purpose, so these get a higher limit than archives and executables. */
const ASSET =
  /\.(png|jpe?g|gif|webp|svg|mp[34]|webm|mov|wav|ogg|pdf|[ot]tf|woff2?|glb|\w*json|jsonl|[ct]sv|txt|xml|ya?ml|sql|html|ipynb|snap|[ch])$/i;
/** Tests of module resolution keep a few made-up packages. */
const MAX_FIXTURE_FILES = 50;
const CARGO_OUTPUT = /^(.*?\/)??target\/(?=\.rustc_info\.json$|(debug|release)\/(\.fingerprint|deps|incremental)\/)/;
const VIRTUAL_ENVIRONMENT = /^.+\/(?=pyvenv\.cfg$)/;

export function judgeBulk(files: ChangedFile[]): GateFinding[] {
  const marked = new Set(
    files.flatMap(({ path }) => (CARGO_OUTPUT.exec(path) ?? VIRTUAL_ENVIRONMENT.exec(path))?.[0] ?? []),
  );
  const folderOf = ({ path }: ChangedFile) =>
    [...marked].find((root) => path.startsWith(root)) ?? installedFolderOf(path);
  return [...groupBy(files, folderOf)].flatMap(([folder, held]) =>
    folder ? judgeFolder(folder, held) : held.flatMap((file) => [...judgeFile(file), ...judgeLink(file)]),
  );
}

export function dependencyFolderFinding(folder: string): GateFinding {
  return {
    gate: 'bulk',
    rule: 'dependency-folder',
    file: folder,
    message: 'This folder of installed or built dependencies would be committed.',
    remedy: 'Add it to .gitignore, and declare the dependencies in the manifest.',
    certain: true,
  };
}

// `venv` is also a name for ordinary source, so only an environment's own layout counts.
function installedFolderOf(path: string): string | undefined {
  const folder = dependencyFolderOf(path);
  const isSource =
    folder && /(^|\/)venv\/$/.test(folder) && !/^(bin|lib(64)?|Lib|Scripts)\//.test(path.slice(folder.length));
  return isSource ? undefined : folder;
}

function judgeFolder(folder: string, files: ChangedFile[]): GateFinding[] {
  if (!files.some(isNew)) return [];
  const wasTracked = files.some(({ status }) => status !== 'added');
  const isFixture = isTestPath(folder) && files.length <= MAX_FIXTURE_FILES;
  return [{ ...dependencyFolderFinding(folder), certain: !wasTracked && !isFixture }];
}

function judgeFile(file: ChangedFile): GateFinding[] {
  const { path, size, after } = file;
  if (after !== undefined || size === 0 || file.renamedFrom || isLockFile(path)) return [];
  const isSource = languageOf(path) !== undefined;
  if (size > LARGE) {
    return [
      {
        gate: 'bulk',
        rule: 'large-file',
        file: path,
        message: `This file takes ${(size / MEGABYTE).toFixed(1)} MB, which git would keep for good and no gate reads.`,
        remedy: 'Remove it or add it to .gitignore. If it is needed, make it at build time or keep it in Git LFS.',
        certain: isNew(file) && size >= (isSource || ASSET.test(path) ? HUGE_ASSET : HUGE),
      },
    ];
  }
  if (!isSource || isTestPath(path) || vendoredFolderOf(path) || looksGenerated(path, '')) return [];
  return [
    {
      gate: 'bulk',
      rule: 'unreadable-source',
      file: path,
      message: 'This source file holds binary data, so no gate could read it.',
      remedy: 'Write control characters as escape sequences.',
      certain: false,
    },
  ];
}

/**
 * Tests follow a symbolic link, but a clone gets only the link. Dotfiles and deployments use such links legitimately.
 */
function judgeLink({ path, linkTarget }: ChangedFile): GateFinding[] {
  if (linkTarget === undefined) return [];
  const target = posix.join(posix.dirname(path), linkTarget);
  if (!posix.isAbsolute(linkTarget) && !/^\.\.(\/|$)|^\.git\//.test(target) && !dependencyFolderOf(target)) return [];
  return [
    {
      gate: 'bulk',
      rule: 'outside-link',
      file: path,
      message: `This is a link to ${linkTarget}, which no commit would hold.`,
      remedy: 'Put the file itself in the repository.',
      certain: languageOf(path) !== undefined && !isTestPath(path) && !dependencyFolderOf(target),
    },
  ];
}

function isNew({ status, renamedFrom }: ChangedFile): boolean {
  return status === 'added' && renamedFrom === undefined;
}
