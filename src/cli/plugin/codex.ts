import { cpSync, mkdirSync, mkdtempSync, readdirSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { exists } from '../../system/entries.ts';
import { readIfPresent, unlessMissing } from '../../system/files.ts';

/** Copies the skills into Codex's home. Another skill of the same name, or an edited one, is moved out of its sight. */
export function installSkills(source: string): string {
  const home = resolve(process.env.CODEX_HOME || join(homedir(), '.codex'));
  const names = readdirSync(source).sort();
  const notes = names.flatMap((name) => {
    const [ours, target] = [join(source, name), join(home, 'skills', name)];
    if (contentOf(target) === contentOf(ours)) return [];
    const keptAt = exists(target) && moveAside(target, join(home, 'replaced-skills'), name);
    cpSync(ours, target, { recursive: true });
    return keptAt ? `The earlier ${name} is kept in ${keptAt}.` : [];
  });
  const mentions = names.map((name) => `$${name}`).join(', ');
  return [
    ...notes,
    `The skills are installed in ${join(home, 'skills')}. Start Codex anew, then use ${mentions}.`,
  ].join('\n');
}

function moveAside(skill: string, shelf: string, name: string): string {
  mkdirSync(shelf, { recursive: true });
  const place = join(mkdtempSync(join(shelf, `${new Date().toISOString().slice(0, 10)}-`)), name);
  renameSync(skill, place);
  return place;
}

function contentOf(folder: string): string {
  const paths = unlessMissing(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
  return JSON.stringify(paths.sort().map((path) => [path, readIfPresent(join(folder, path))]));
}
