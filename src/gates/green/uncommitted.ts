import { posix } from 'node:path';
import { type ChangedFile, linesAddedTo } from '../change.ts';
import type { GateFinding } from '../finding.ts';

const QUOTED_PATH = /['"`]([\w@./-]+)['"`]/g;
const PYTHON_IMPORT = /^\s*(?:from ([\w.]+) )?import ([\w., ]+)/;
const RUST_MODULE = /\bmod (\w+);/;
/** What an import may leave out of a file's path. */
const IMPLIED_ENDING = /(\/(index|__init__|mod))?\.([cm]?[jt]sx?|py|rs)$/;

/**
 * The user's untracked files stay in place for the tests and out of the commit, so code that loads one works only here.
 * It is never certain: the user may mean to commit that file next.
 */
export function judgeUncommitted(untracked: readonly string[], files: ChangedFile[]): GateFinding[] {
  if (untracked.length === 0) return [];
  const byName = new Map(untracked.map((path) => [path.replace(IMPLIED_ENDING, ''), path]));
  return files.flatMap((file) =>
    linesAddedTo(file).flatMap(({ line, text }): GateFinding | [] => {
      const names = pathsNamed(text, file.path);
      const needed = names.map((name) => byName.get(name.replace(IMPLIED_ENDING, ''))).find(Boolean);
      if (!needed) return [];
      return {
        gate: 'green',
        rule: 'uncommitted-dependency',
        file: file.path,
        line,
        message: `This uses ${needed}, an untracked file that stays out of the commit. A fresh clone lacks it until you commit it.`,
        remedy: 'Check that the work cannot do without it.',
        certain: false,
      };
    }),
  );
}

/** What a line of `file` may refer to, as paths from the repository's root. */
function pathsNamed(line: string, file: string): string[] {
  const quoted = [...line.matchAll(QUOTED_PATH)].flatMap(([, name = '']) => (/[./]/.test(name) ? name : []));
  const names = [...quoted, ...(file.endsWith('.py') ? pythonModules(line) : []), ...rustModules(line, file)];
  const foldersFor = (name: string) => [posix.dirname(file), ...(/^\.\.?\//.test(name) ? [] : ['.', 'src'])];
  return names.flatMap((name) => foldersFor(name).map((folder) => posix.join(folder, name)));
}

function pythonModules(line: string): string[] {
  const [, from = '', imported] = PYTHON_IMPORT.exec(line) ?? [];
  if (imported === undefined) return [];
  const asPath = (module: string) =>
    module.replace(/^\.+|\./g, (dots, at) => (at === 0 ? `./${'../'.repeat(dots.length - 1)}` : '/'));
  const members = imported.split(',').map((member) => asPath(member.trim().split(' ')[0] ?? ''));
  return [asPath(from), ...members.map((member) => posix.join(asPath(from), member))];
}

function rustModules(line: string, file: string): string[] {
  const name = file.endsWith('.rs') ? RUST_MODULE.exec(line)?.[1] : undefined;
  return name ? [name] : [];
}
