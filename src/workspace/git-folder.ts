import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyEntry, exists, removeEntry } from '../system/entries.ts';
import type { Head } from '../system/git/head.ts';
import type { Repository } from './repository.ts';

/** Settings that lead to a remote or to the user's own folders, hold credentials, or describe the repository's layout. */
const UNSHARED_SETTINGS =
  /^(remote|branch|url|http|credential|include|includeif|extensions|submodule|maintenance|gc|safe)\.|^core\.(repositoryformatversion|bare|worktree|hookspath|fsmonitor|splitindex)$|^lfs\.storage$/;

/** Ignore rules, attributes, the boundary of a shallow clone, and the keys of git-crypt and transcrypt. */
const SHARED_FILES = ['info/exclude', 'info/attributes', 'shallow', 'git-crypt', 'crypt'];

/**
 * Writes the git folder that agents, tests and hooks see: the user's history and settings, with refs, a stash and a
 * config of its own and no remote. It is written anew before each use, so nothing that was done to it lasts.
 */
export function writeGitFolder(folder: string, repository: Repository, head: Head, indexFile: string): void {
  removeEntry(folder);
  for (const name of ['refs/heads', 'hooks', 'info']) mkdirSync(join(folder, name), { recursive: true });
  const otherRefs = repository.refs.split('\n').filter((line) => line && !line.endsWith(` ${head.branch}`));
  const files: Record<string, string> = {
    HEAD: head.branch ? `ref: ${head.branch}` : (head.commit ?? 'ref: refs/heads/main'),
    config: renderConfig(repository),
    'objects/info/alternates': repository.objectFolders.join('\n'),
  };
  if (otherRefs.length > 0) files['packed-refs'] = otherRefs.join('\n');
  if (head.branch && head.commit) files[head.branch] = head.commit;
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), `${content}\n`);
  }

  const copy = (from: string, name: string) => exists(from) && copyEntry(from, join(folder, name));
  for (const name of SHARED_FILES) copy(join(repository.commonDir, name), name);
  copy(join(repository.gitDir, 'info/sparse-checkout'), 'info/sparse-checkout');
  copy(indexFile, 'index');
}

function renderConfig({ config, objectFormat }: Repository): string {
  const entries: Repository['config'] = [
    ...config.filter(([key]) => !UNSHARED_SETTINGS.test(key)),
    ['core.repositoryformatversion', objectFormat === 'sha1' ? '0' : '1'],
    ['core.bare', 'false'],
    ['core.fsmonitor', 'false'],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  ];
  if (objectFormat !== 'sha1') entries.push(['extensions.objectformat', objectFormat]);
  return entries.map(renderSetting).join('\n');
}

function renderSetting([key, value]: Repository['config'][number]): string {
  const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
  const header = subsection === undefined ? `[${section}]` : `[${section} ${quote(subsection)}]`;
  return value === undefined ? `${header}\n\t${name}` : `${header}\n\t${name} = ${quote(value)}`;
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
