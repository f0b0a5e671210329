import { statSync } from 'node:fs';
import { extname, join, parse } from 'node:path';
import { UsageError } from '../system/errors.ts';
import { listFolder } from '../system/files.ts';
import { didYouMean } from '../system/suggest.ts';

export const FOLDER = '.loopx';
export const EXTENSIONS = ['.sh', '.js', '.jsx', '.ts', '.tsx'];
const RESERVED = ['output', 'env', 'install', 'version'];

export interface Script {
  name: string;
  /** As the user knows it, such as `.loopx/review.ts`. */
  file: string;
}

export function isScriptFile(fileName: string): boolean {
  return EXTENSIONS.includes(extname(fileName)) && !fileName.startsWith('.') && !fileName.endsWith('.d.ts');
}

export function listScripts(root: string): Script[] {
  return listFolder(join(root, FOLDER))
    .filter(isScriptFile)
    .sort()
    .map((fileName) => ({ name: parse(fileName).name, file: join(FOLDER, fileName) }))
    .filter(({ file }) => statSync(join(root, file), { throwIfNoEntry: false })?.isFile());
}

/** One sentence for each name that cannot be used. */
export function nameProblems(scripts: readonly Script[]): string[] {
  return [...new Set(scripts.map(({ name }) => name))].flatMap((name) => {
    const files = scripts.filter((script) => script.name === name).map(({ file }) => file);
    const fault = nameProblem(name) ?? (files.length > 1 ? `they share the name "${name}"` : undefined);
    return fault ? `${files.join(' and ')}: ${fault}.` : [];
  });
}

export function nameProblem(name: string): string | undefined {
  if (RESERVED.includes(name)) return `the name "${name}" is reserved for a loopx command`;
  return name.startsWith('-') ? 'a name cannot start with "-"' : undefined;
}

/** The project's scripts, provided that every name can be used. */
export function loadScripts(root: string): Script[] {
  const scripts = listScripts(root);
  const faults = nameProblems(scripts);
  if (faults.length > 0) throw new UsageError(faults.join('\n'), 'Rename or remove these files.');
  return scripts;
}

export function remedyForMissing(name: string, scripts: readonly Script[]): string {
  const create = `Create ${FOLDER}/${name}.sh (or ${EXTENSIONS.slice(1).join(', ')})`;
  if (scripts.length === 0) return `${create}, or loop a command: loopx -- <command>`;
  const names = scripts.map((script) => script.name);
  return name === 'default' ? `${create}, or name one of: ${names.join(', ')}.` : didYouMean(name, names);
}
