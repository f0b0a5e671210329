import { cpSync, mkdirSync, mkdtempSync, readdirSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { codexFolder } from '../../agents/adapters/codex/config.ts';
import { exists } from '../../system/entries.ts';
import { readIfPresent, realPath, unlessMissing } from '../../system/files.ts';

/** Copies the skills to where Codex looks. Another skill of the same name, or an edited one, is moved to a backup folder. */
export function installSkills(source: string): string {
  const folder = join(homedir(), '.agents/skills');
  const codexHome = resolve(codexFolder(process.env));
  const names = readdirSync(source).sort();
  const notes = names.flatMap((name) => {
    const ours = join(source, name);
    const target = join(folder, name);
    // Codex still reads its former place, and would list the skill twice.
    const earlier = [join(codexHome, 'skills', name), target].flatMap((path) => {
      const isCurrent = realPath(path) === realPath(target) && contentOf(path) === contentOf(ours);
      return exists(path) && !isCurrent ? moveAside(path, join(dirname(dirname(path)), 'replaced-skills'), name) : [];
    });
    if (!exists(target)) cpSync(ours, target, { recursive: true });
    return earlier.map((place) => `The earlier ${name} is kept in ${place}.`);
  });
  const mentions = names.map((name) => `$${name}`).join(', ');
  return [...notes, `The skills are installed in ${folder}. Restart Codex, then use ${mentions}.`].join('\n');
}

function moveAside(skill: string, backups: string, name: string): string {
  mkdirSync(backups, { recursive: true });
  const place = join(mkdtempSync(join(backups, `${new Date().toISOString().slice(0, 10)}-`)), name);
  renameSync(skill, place);
  return place;
}

function contentOf(folder: string): string {
  const paths = unlessMissing(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
  return JSON.stringify(paths.sort().map((path) => [path, readIfPresent(join(folder, path))]));
}
