import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { readIfPresent } from '../../system/files.ts';
import { parentFolders } from '../../system/paths.ts';
import { type ChangedFile, linesAddedTo } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { isTestSupportPath } from '../source/file-kinds.ts';
import { languageOf } from '../source/parse.ts';

const IMPORT = /\b(?:from|import|require)\s*\(?['"](?:[./]+node_modules\/)?((?:@[\w.-]+\/)?\w[\w.-]*)['"/]/;

/**
 * Dependency folders stay in place for the tests, so a package that was put there by hand works here and nowhere else.
 * One that another package brings along looks the same, so it is never certain. `root` holds the change.
 */
export function judgeUndeclared(root: string, files: ChangedFile[]): GateFinding[] {
  const sources = files.filter(({ path }) => languageOf(path) === 'javascript' && !isTestSupportPath(path));
  return sources.flatMap((file) => {
    const { path } = file;
    const folders = ['.', ...parentFolders(path)].map((folder) => join(root, folder));
    return linesAddedTo(file).flatMap(({ line, text }): GateFinding | [] => {
      const name = IMPORT.exec(text)?.[1];
      if (!name || isBuiltin(name) || !folders.some((at) => existsSync(join(at, 'node_modules', name)))) return [];
      if (folders.some((at) => readIfPresent(join(at, 'package.json'))?.includes(`${name}"`))) return [];
      return {
        gate: 'green',
        rule: 'undeclared-dependency',
        file: path,
        line,
        message: `\`${name}\` is installed here, but no package.json names it, so a fresh clone may lack it.`,
        remedy: 'Declare it, or keep its code in the repository.',
        certain: false,
      };
    });
  });
}
