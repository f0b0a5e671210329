import { join, resolve } from 'node:path';
import { Git } from '../system/git/git.ts';
import { type Location, notInRepository } from '../system/git/locate.ts';

/** What workspaces need to know of the user's repository. It is read once, so no agent can change it for this run. */
export interface Repository {
  root: string;
  gitDir: string;
  /** Differs from `gitDir` in a linked worktree. */
  commonDir: string;
  git: Git;
  /** The folders that hold its objects. */
  objectFolders: string[];
  objectFormat: string;
  /** The settings from every config file that applies, in git's order. A key without a value means true. */
  config: [key: string, value?: string][];
  /** Its branches and tags, as lines of a `packed-refs` file. */
  refs: string;
}

/** With `objectFolder`, new objects go there, and nothing at all is written to the user's repository. */
export async function readRepository(location: Location, objectFolder?: string): Promise<Repository> {
  const { root, gitDir } = location;
  if (!gitDir) throw notInRepository(location);
  const git = new Git(root);
  const [paths, config, refs] = await Promise.all([
    git.text(['rev-parse', '--show-object-format', '--git-common-dir', '--git-path', 'objects']),
    git.fields(['config', '--list', '--show-scope', '-z']),
    git.text(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
  ]);
  const [objectFormat = '', commonDir = '', objects = ''] = paths.split('\n');
  return {
    root,
    gitDir,
    commonDir: resolve(root, commonDir),
    git: objectFolder ? new Git(root, { GIT_OBJECT_DIRECTORY: objectFolder }) : git,
    objectFolders: [resolve(root, objects), ...(objectFolder ? [objectFolder] : [])],
    objectFormat,
    config: parseConfig(config),
    refs,
  };
}

/** Returns the path as configured. A relative one is resolved against the working tree that commits. */
export function hooksPathOf({ config, commonDir }: Repository): string {
  return config.findLast(([key]) => key === 'core.hookspath')?.[1] ?? join(commonDir, 'hooks');
}

export function signsCommits({ config }: Pick<Repository, 'config'>): boolean {
  const setting = config.findLast(([key]) => key === 'commit.gpgsign');
  return setting !== undefined && /^(true|yes|on|1)$/i.test(setting[1] ?? 'true');
}

/** The fields alternate between a scope and `key\nvalue`. Our own `-c` settings have the scope `command`. */
function parseConfig(fields: string[]): Repository['config'] {
  const entries = fields.filter((_, index) => index % 2 === 1 && fields[index - 1] !== 'command');
  return entries.map((entry) => {
    const end = entry.indexOf('\n');
    return end === -1 ? [entry] : [entry.slice(0, end), entry.slice(end + 1)];
  });
}
