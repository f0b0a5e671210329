import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../system/decode.ts';
import { secretsInFile } from '../system/file-secrets.ts';
import { listFolder } from '../system/files.ts';
import { Git } from '../system/git/git.ts';
import type { Location } from '../system/git/locate.ts';
import { dependencyFolderOf, isEnvFile } from '../system/paths.ts';
import { createMask, type Mask, type Secret } from '../system/secrets.ts';
import { listIncluded } from './sources.ts';

const LOCAL_SETTINGS = /(^|\/)(CLAUDE\.local\.md|\.claude\/settings\.local\.json)$/;
const MAX_FILE_BYTES = 256 * 1024;

/**
 * Finds the secrets in the ignored files that agents and tests can read. A value that `commit` holds is not a secret.
 */
export async function findLocalSecrets({ root, gitDir }: Location, commit: string | null = 'HEAD'): Promise<Secret[]> {
  const git = new Git(root);
  const files = gitDir ? await listLocalFiles(git) : listFolder(root).filter(isEnvFile);
  const secrets = files.flatMap((file) => secretsInFile(file, readSmallText(join(root, file))));
  if (secrets.length === 0 || !gitDir || !commit) return secrets;
  const input = secrets.map(({ value }) => `${value}\n`).join('');
  const flags = ['--no-color', '--no-line-number', '--no-column', '-FIoh', '-f', '-'];
  const tracked = (await git.textIfOk(['grep', ...flags, commit, '--'], { input })) ?? '';
  return secrets.filter(({ value }) => !tracked.includes(value));
}

/** Creates a mask for text that is shown outside a run. */
export async function createMaskAt(location: Location): Promise<Mask> {
  return createMask([process.env], await findLocalSecrets(location));
}

async function listLocalFiles(git: Git): Promise<string[]> {
  const others = (...flags: string[]) => git.fields(['ls-files', '-z', '--others', '--exclude-standard', ...flags]);
  // A loop also works beside a `.env` that nobody has ignored yet.
  const [ignored, untracked, included] = await Promise.all([
    others('--ignored', '--directory'),
    others(),
    listIncluded(git),
  ]);
  const named = [...ignored, ...untracked].filter((path) => isEnvFile(path) || LOCAL_SETTINGS.test(path));
  return [...named, ...included.flatMap((path) => filesAt(git.root, path))];
}

function filesAt(root: string, path: string): string[] {
  if (dependencyFolderOf(`${path}/`)) return [];
  try {
    const entries = readdirSync(join(root, path), { withFileTypes: true });
    return entries.flatMap((entry) =>
      entry.isDirectory() ? filesAt(root, join(path, entry.name)) : join(path, entry.name),
    );
  } catch {
    return [path];
  }
}

/** Returns '' for an unreadable or large file, and for a pipe. Some password managers mount `.env` as a pipe. */
function readSmallText(path: string): string {
  try {
    const stat = statSync(path);
    return stat.isFile() && stat.size <= MAX_FILE_BYTES ? (decodeText(readFileSync(path)) ?? '') : '';
  } catch {
    return '';
  }
}
