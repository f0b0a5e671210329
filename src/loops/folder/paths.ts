import { join } from 'node:path';
import { storeOf } from '../../state/store.ts';
import type { Location } from '../../system/git/locate.ts';
import { workspaceHomes } from '../../workspace/folders.ts';
import { type Repository, readRepository, signsCommits } from '../../workspace/repository.ts';
import { homeOf, type Paths } from '../../workspace/sandbox/rules.ts';

/** A loop's agents may write the checkout and commit in it, but not change our record. */
export async function loopPaths(location: Location): Promise<Paths> {
  const repository = location.gitDir ? await readRepository(location) : undefined;
  const git = repository ? [repository.gitDir, repository.commonDir, ...signingKeys(repository)] : [];
  return { write: [location.root, ...git], read: [storeOf(location)], hide: workspaceHomes(location.root) };
}

/** An agent's commits stay, so where the user signs theirs it gets what signing takes. */
function signingKeys(repository: Repository): string[] {
  if (!signsCommits(repository)) return [];
  const { env } = process;
  const setting = (name: string) => repository.config.findLast(([key]) => key === name)?.[1] ?? '';
  if (setting('gpg.format') !== 'ssh') {
    return [env.GNUPGHOME ?? join(homeOf(env), '.gnupg'), join(env.XDG_RUNTIME_DIR ?? '', 'gnupg')];
  }
  const key = setting('user.signingkey').replace(/^~(?=\/)/, homeOf(env));
  return [key, key.replace(/\.pub$/, ''), env.SSH_AUTH_SOCK ?? ''];
}
