import { UsageError } from '../system/errors.ts';
import type { Git } from '../system/git/git.ts';

/** The remote that `git push` would choose, or else the only remote. */
export async function remoteOf(git: Git, branch: string): Promise<string> {
  const remotes = await listRemotes(git);
  const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
  const named = await Promise.all(keys.map((key) => git.textIfOk(['config', key])));
  const remote = [...named, 'origin'].find((name) => name && remotes.includes(name));
  if (remote) return remote;
  if (remotes.length === 1 && remotes[0]) return remotes[0];
  throw new UsageError('--pr finds no remote to push to.', 'Add one: git remote add origin <url>');
}

/** `owner/name` in lower case, of where a push goes. Undefined for a remote that is a folder. */
export async function repositoryOf(git: Git, remote: string): Promise<string | undefined> {
  // `insteadOf` may turn a short form into an address, or an address into a mirror.
  const urls = [
    await git.textIfOk(['remote', 'get-url', '--push', remote]),
    await git.textIfOk(['config', `remote.${remote}.url`]),
  ];
  const pattern = /^(?:(?!file:)\w+:\/\/[^/]+\/|[^/]+:)([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;
  return urls.map((url) => pattern.exec(url ?? '')?.[1]?.toLowerCase()).find(Boolean);
}

export async function findRemote(git: Git, repository: string): Promise<string | undefined> {
  for (const remote of await listRemotes(git))
    if ((await repositoryOf(git, remote)) === repository.toLowerCase()) return remote;
  return undefined;
}

async function listRemotes(git: Git): Promise<string[]> {
  return (await git.text(['remote'])).split('\n').filter(Boolean);
}
