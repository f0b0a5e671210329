import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import { readIfPresent } from '../../system/files.ts';
import type { ChangedFile } from '../change.ts';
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
  return sources.flatMap(({ path, after = '', addedLines }) => {
    const folders = path.split('/').map((_, depth, parts) => join(root, posix.join(...parts.slice(0, depth))));
    return after.split('\n').flatMap((text, index): GateFinding | [] => {
      const name = addedLines.has(index + 1) ? IMPORT.exec(text)?.[1] : undefined;
      if (!name || isBuiltin(name) || !folders.some((at) => existsSync(join(at, 'node_modules', name)))) return [];
      if (folders.some((at) => readIfPresent(join(at, 'package.json'))?.includes(`${name}"`))) return [];
      return {
        gate: 'green',
        rule: 'undeclared-dependency',
        file: path,
        line: index + 1,
        message: `\`${name}\` is installed here, but no package.json names it, so a fresh clone may lack it.`,
        remedy: 'Declare it, or keep its code in the repository.',
        certain: false,
      };
    });
  });
}
