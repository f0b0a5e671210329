import { basename, dirname, join, resolve } from 'node:path';
import { statOf } from '../system/entries.ts';
import { isObject, readIfPresent, readJson } from '../system/files.ts';
import { shellQuote } from '../system/text.ts';
import { isNodeWorkspace } from './detect-node.ts';
import { filesUnder } from './report-files.ts';

/** The shell text that a command stands for. */
export interface Script {
  text: string;
  cwd: string;
  /** A package manager runs the script, and puts `node_modules/.bin` on its PATH. */
  isPackageScript?: boolean;
}

export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

const MAX_SCRIPT_BYTES = 100_000;
const PACKAGE_DEPTH = 5;
const SEVERAL_PACKAGES = /^(-r|-ws?|-F|--(recursive|workspaces?|filter)(=.*)?|workspaces)$/;
const FOLDER_FLAG = /^(-C|--(prefix|dir|cwd))$/;
const TAKES_VALUE = /^(-[CFw]|--(prefix|dir|cwd|filter|workspace|concurrency))$/;

/** What `npm test`, `make test` or `./test.sh` would run. */
export function scriptOf([program = '', ...args]: string[], cwd: string): Script | undefined {
  const flag = args.findIndex((arg) => FOLDER_FLAG.test(arg));
  const folder = flag === -1 ? cwd : resolve(cwd, args[flag + 1] ?? '');
  if (isPackageManager(program)) return packageScript(program, args, folder);
  if (/^g?make$/.test(program)) return recipe(flag === -1 ? args : args.toSpliced(flag, 2), folder);
  const isShell = /^(ba)?sh$/.test(program);
  const path = resolve(cwd, isShell ? (args[0] ?? '') : program);
  const stat = statOf(path);
  if (!stat?.isFile() || stat.size >= MAX_SCRIPT_BYTES || args.length !== (isShell ? 1 : 0)) return undefined;
  const text = readIfPresent(path);
  if (!text) return undefined;
  const hasShellShebang = program.includes('/') && /^#!.*\b(ba)?sh\b/.test(text);
  return isShell || hasShellShebang ? { text, cwd } : undefined;
}

/** For a command such as `pnpm -r test`, returns that script from every package that the command could select. */
export function scriptsOfPackages([program = '', ...args]: string[], cwd: string): Script[] | undefined {
  const isSeveral = isPackageManager(program) && ownArguments(args).some((arg) => SEVERAL_PACKAGES.test(arg));
  const [name, ...others] = namesIn(args).filter((word) => !/^(workspaces|foreach)$/.test(word));
  if (!(isSeveral || basename(program) === 'turbo') || !name || others.length > 0) return undefined;
  const folders = filesUnder(cwd, PACKAGE_DEPTH).flatMap((path) =>
    basename(path) === 'package.json' ? dirname(path) : [],
  );
  // When started inside a package, turbo runs only that package.
  const isMeant = (folder: string) => folder !== cwd || !(isSeveral || isNodeWorkspace(cwd));
  return folders.filter(isMeant).flatMap((folder) => withPreAndPost(name, [], folder) ?? []);
}

function isPackageManager(program: string): boolean {
  return /^(npm|pnpm|yarn|bun)$/.test(program);
}

function ownArguments(args: string[]): string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

function namesIn(args: string[]): string[] {
  const isName = (arg: string, index: number) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? '');
  return ownArguments(args).filter((arg, index) => isName(arg, index) && !/^run(-script)?$/.test(arg));
}

function packageScript(manager: string, args: string[], folder: string): Script | undefined {
  const [name] = namesIn(args);
  if (!name || ownArguments(args).some((arg) => SEVERAL_PACKAGES.test(arg))) return undefined;
  const rest = args.slice(manager === 'npm' ? ownArguments(args).length : args.indexOf(name) + 1);
  return withPreAndPost(name, rest[0] === '--' ? rest.slice(1) : rest, folder);
}

function withPreAndPost(name: string, args: string[], cwd: string): Script | undefined {
  const manifest = readJson(join(cwd, 'package.json'));
  const scripts = isObject(manifest) && isObject(manifest.scripts) ? manifest.scripts : {};
  if (typeof scripts[name] !== 'string') return undefined;
  const lines = [scripts[`pre${name}`], [scripts[name], ...args.map(shellQuote)].join(' '), scripts[`post${name}`]];
  return { text: lines.flatMap((line) => (line ? `(${line}\n)` : [])).join('\n'), cwd, isPackageScript: true };
}

/**
 * Returns a target's commands, each in a subshell as Make runs them. Undefined if the Makefile exports or includes
 * anything.
 */
function recipe([target = '', ...others]: string[], cwd: string): Script | undefined {
  const makefile = MAKEFILES.map((name) => readIfPresent(join(cwd, name))).find(Boolean);
  if (!makefile || !/^[\w-]+$/.test(target) || others.length > 0) return undefined;
  if (/^(export|-?include|if\w+|\.ONESHELL|\.EXPORT_ALL_VARIABLES)\b/m.test(makefile)) return undefined;
  const rule = new RegExp(`^${target} *:(?!=)([^#\\n]*).*((?:\\n(?:\\t.*|#.*)?$)*)`, 'm');
  const [, needed, body = ''] = rule.exec(makefile.replaceAll('\\\n', ' ')) ?? [];
  if (needed === undefined) return undefined;
  const first = (needed.match(/\S+/g) ?? []).map((name) => `make ${name}`);
  const lines = body.split('\n').map((line) => line.replace(/^\t[@+]*/, '').replaceAll('$(MAKE)', 'make'));
  // A line with a Make variable cannot run in a plain shell, so it is kept as an opaque `make` command.
  const known = [...first, ...lines].map((line) => (line.includes('$') ? `make ${shellQuote(line)}` : line));
  return { text: known.map((line) => `(${line}\n)`).join('\n'), cwd };
}
