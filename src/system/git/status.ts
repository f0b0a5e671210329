import type { Git } from './git.ts';

export interface GitStatus {
  /** The index differs from HEAD. */
  staged: string[];
  /** The working file differs from the index. */
  modified: string[];
  /** Submodules with other content than the index names. */
  submodules: string[];
  /** A nested repository is listed as `folder/`, everything else file by file. */
  untracked: string[];
  /** A folder that a rule ignores whole is listed as `folder/`. */
  ignored: string[];
}

const FIELDS_BEFORE_PATH: Record<string, number> = { 1: 8, u: 10, '?': 1, '!': 1 };

export async function readGitStatus(git: Git, env?: NodeJS.ProcessEnv): Promise<GitStatus> {
  const status: GitStatus = { staged: [], modified: [], submodules: [], untracked: [], ignored: [] };
  const flags = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=none', '--no-renames'];
  for (const entry of await git.fields(['status', '--porcelain=v2', '-z', ...flags], { env })) {
    const fields = entry.split(' ');
    const [kind = '', states = '', submodule = ''] = fields;
    if (!(kind in FIELDS_BEFORE_PATH)) continue;
    const path = fields.slice(FIELDS_BEFORE_PATH[kind]).join(' ');
    if (kind === '?') status.untracked.push(path);
    else if (kind === '!') status.ignored.push(path);
    else {
      if (states[0] !== '.') status.staged.push(path);
      if (states[1] !== '.') status[submodule.startsWith('S') ? 'submodules' : 'modified'].push(path);
    }
  }
  return status;
}
