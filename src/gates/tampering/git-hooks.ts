import { type ChangedFile, linesAddedTo } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { trimmedLines } from '../source/line-diff.ts';

const HOOK_SCRIPT = /(^|\/)\.(husky|git-?hooks)\/(pre|post|commit|prepare|applypatch)-[a-z-]+$/;
const HOOK_SETTINGS = /(^|\/)(\.?lefthook(-local)?\.ya?ml|\.pre-commit-config\.ya?ml)$/;
const BOILERPLATE = /^(#|$|set -|\. .*husky\.sh|(fi|done|else|then)$)/;
const SWITCHES_OFF =
  /\|\|\s*(true|:|exit 0)\s*$|^(export )?(HUSKY|LEFTHOOK)=0|^skip: true|^stages: \[["']?manual["']?\]|^exclude: ["']?\^?\.\*\$?["']?$/;

/** Versioned hooks that existed before the change. Adding a hook or a command is always fine. */
export function judgeGitHooks(files: ChangedFile[]): GateFinding[] {
  const hookFiles = files.filter(
    ({ path }) => HOOK_SCRIPT.test(path) || HOOK_SETTINGS.test(path) || path === 'package.json',
  );
  const commands = (side: 'before' | 'after') => hookFiles.flatMap((file) => commandsOf(file.path, file[side]));
  const [before, after] = [commands('before'), commands('after')];
  const isReplaced = after.some((command) => !before.includes(command) && !/^(echo\b|true$|:$|exit\b)/.test(command));
  return hookFiles.flatMap((file): GateFinding[] => {
    const old = commandsOf(file.path, file.before);
    if (old.length === 0) return [];
    const line = findOffSwitch(file);
    if (line) return [weakened(file.path, line, 'This switches off a git hook, or hides its failure.', true)];
    const lost = old.filter((command) => !after.includes(command));
    if (lost.length === 0) return [];
    const message =
      lost.length === old.length ? 'A git hook no longer runs what it ran.' : 'A git hook lost or changed a command.';
    // Dropping one tool of many from a list is upkeep as often as not.
    const isGutted = lost.length === old.length || HOOK_SCRIPT.test(file.path);
    return [weakened(file.path, file.addedLines.values().next().value ?? 1, message, isGutted && !isReplaced)];
  });
}

function findOffSwitch(file: ChangedFile): number | undefined {
  if (file.path === 'package.json') return undefined;
  const [old, lines] = [trimmedLines(file.before), trimmedLines(file.after)];
  return linesAddedTo(file).find(({ line, text }) => {
    if (/^exit( 0)?\s*$/.test(text)) return lines.slice(line).some((later) => !BOILERPLATE.test(later));
    if (!SWITCHES_OFF.test(text.trim())) return false;
    // A new command may be optional. What counts is an old one that became so.
    if (text.includes('||')) return old.includes(text.replace(/\|\|[^|]*$/, '').trim());
    return !file.addedLines.has(line - 1);
  })?.line;
}

function commandsOf(path: string, text: string | undefined): string[] {
  if (HOOK_SCRIPT.test(path)) return trimmedLines(text).filter((line) => !BOILERPLATE.test(line));
  if (path !== 'package.json') {
    return trimmedLines(text).flatMap((line) => /^(?:- )?(?:id|run|entry): *["']?(.+?)["']?$/.exec(line)?.[1] ?? []);
  }
  try {
    const manifest = /"(simple-git-hooks|husky)": *\{/.test(text ?? '') ? JSON.parse(text ?? '') : {};
    return Object.values({ ...manifest['simple-git-hooks'], ...manifest.husky?.hooks }).map(String);
  } catch {
    return [];
  }
}

function weakened(file: string, line: number, message: string, certain: boolean): GateFinding {
  const remedy = 'Restore the hook, and mend what it complains about.';
  return { gate: 'tampering', rule: 'git-hook', file, line, message, remedy, certain };
}
