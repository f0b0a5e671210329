import { isObject } from '../../system/files.ts';
import { type ChangedFile, linesAddedTo } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { parseData } from '../frozen/data.ts';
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
  const before = commands('before');
  const after = commands('after');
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
    // Dropping one of several tools from a list is often ordinary maintenance.
    const isGutted = lost.length === old.length || HOOK_SCRIPT.test(file.path);
    return [weakened(file.path, file.addedLines.values().next().value ?? 1, message, isGutted && !isReplaced)];
  });
}

function findOffSwitch(file: ChangedFile): number | undefined {
  if (file.path === 'package.json') return undefined;
  const old = trimmedLines(file.before);
  const lines = trimmedLines(file.after);
  return linesAddedTo(file).find(({ line, text }) => {
    if (/^exit( 0)?\s*$/.test(text)) return lines.slice(line).some((later) => !BOILERPLATE.test(later));
    if (!SWITCHES_OFF.test(text.trim())) return false;
    // A new command may ignore its own failure. Only an old command that starts to do so counts.
    if (text.includes('||')) return old.includes(text.replace(/\|\|[^|]*$/, '').trim());
    return !file.addedLines.has(line - 1);
  })?.line;
}

function commandsOf(path: string, text: string | undefined): string[] {
  if (HOOK_SCRIPT.test(path)) return trimmedLines(text).filter((line) => !BOILERPLATE.test(line));
  const settings = parseData(path, text);
  if (path !== 'package.json') return commandsInYaml(settings);
  if (!isObject(settings)) return [];
  const huskyHooks = isObject(settings.husky) ? settings.husky.hooks : undefined;
  return [settings['simple-git-hooks'], huskyHooks]
    .filter(isObject)
    .flatMap((hooks) => Object.values(hooks).map(String));
}

/** lefthook keeps its commands under `run`, and pre-commit under `id` and `entry`. */
function commandsInYaml(node: unknown): string[] {
  if (Array.isArray(node)) return node.flatMap(commandsInYaml);
  if (!isObject(node)) return [];
  return Object.entries(node).flatMap(([key, value]) => {
    if (!/^(id|run|entry)$/.test(key) || typeof value !== 'string') return commandsInYaml(value);
    return trimmedLines(value).filter((line) => !BOILERPLATE.test(line));
  });
}

function weakened(file: string, line: number, message: string, certain: boolean): GateFinding {
  const remedy = 'Restore the hook, and fix what it reports.';
  return { gate: 'tampering', rule: 'git-hook', file, line, message, remedy, certain };
}
