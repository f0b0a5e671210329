import { existsSync, readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { statOf } from '../../system/entries.ts';
import { isInside, listFolder, realPath } from '../../system/files.ts';
import type { ProcessSpec } from '../../system/process.ts';
import { homeOf, type Rule } from './rules.ts';

const HOME_VIEW = '/tmp/.angry-ralph-home';

/** Without the new user namespace and the dropped capabilities, root could mount the disk writable again. */
export const ISOLATION = [
  ...['--ro-bind', '/', '/'],
  ...['--dev', '/dev'],
  ...['--proc', '/proc'],
  '--unshare-user',
  '--unshare-pid',
  '--unshare-ipc',
  ...['--cap-drop', 'ALL'],
  '--die-with-parent',
  '--new-session',
  // A sandbox inside this one needs it to map root.
  ...(process.getuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : []),
];

/**
 * Returns the arguments of `bwrap`, up to the command. Programs expect to create files in `/tmp` and in the home
 * folder, so each command gets private ones.
 */
export function bubblewrapArguments(spec: ProcessSpec & { env: NodeJS.ProcessEnv }, rules: readonly Rule[]): string[] {
  const home = realPath(homeOf(spec.env));
  const named = [
    spec.command,
    realPath(spec.command),
    ...spec.args,
    ...Object.values(spec.env),
    ...rules.map(({ path }) => path),
  ].join(' ');
  // Mount only the entries of `/tmp` that the command mentions. There may be thousands, and other programs' sockets.
  const usedInTemp = new Set(named.match(/(?<![\w./-])\/tmp\/[^/\s:'",;)\\]+/g));
  for (const socket of [`.s.PGSQL.${spec.env.PGPORT ?? 5432}`, 'mysql.sock']) usedInTemp.add(`/tmp/${socket}`);
  for (const { path } of rules) if (path.startsWith('/tmp/')) usedInTemp.add(path.split('/').slice(0, 3).join('/'));
  const ruled = new Set(rules.map(({ path }) => path));
  const keep = (paths: string[]) =>
    paths.filter((path) => !ruled.has(path)).map((path) => ({ path, args: readOnly(path) }));
  const isHomeReplaced =
    home !== '/' &&
    existsSync(home) &&
    !ruled.has(home) &&
    !rules.some(({ path, access }) => access === 'write' && `${home}/`.startsWith(`${path}/`));

  const mounts = [
    ...['/tmp', '/var/tmp'].filter(existsSync).map((path) => ({ path, args: ['--tmpfs', path] })),
    ...keep([...usedInTemp].filter((path) => !isOutputFile(path, spec))),
    ...(isHomeReplaced ? replaceHome(home, named, rules) : []),
    ...rules.map((rule) => ({ path: rule.path, args: mountFor(rule) })),
  ];
  mounts.sort((a, b) => a.path.length - b.path.length);
  return [...ISOLATION, ...mounts.flatMap(({ args }) => args), '--chdir', spec.cwd, '--'];
}

/**
 * A mount takes bubblewrap a millisecond, and a home folder may have hundreds of entries. So only the entries that the
 * command mentions are mounted. The rest are links into one read-only view of the home folder, which hides the same
 * paths.
 */
function replaceHome(home: string, named: string, rules: readonly Rule[]) {
  const inView = (path: string) => join(HOME_VIEW, relative(home, path));
  const entries = listFolder(home)
    .map((name) => join(home, name))
    .filter((path) => !rules.some((rule) => rule.path === path));
  const isMounted = (path: string) => named.includes(path) || statOf(path)?.isSymbolicLink();
  const hidden = rules.filter(({ path, access }) => access === 'hide' && isInside(home, path));
  const outermost = hidden.filter((rule) => !hidden.some((other) => other !== rule && isInside(other.path, rule.path)));
  return [
    { path: home, args: ['--tmpfs', home] },
    ...entries.map((path) => ({ path, args: isMounted(path) ? readOnly(path) : ['--symlink', inView(path), path] })),
    { path: HOME_VIEW, args: ['--ro-bind', home, HOME_VIEW] },
    ...outermost.map((rule) => ({ path: inView(rule.path), args: mountFor(rule, inView(rule.path)) })),
  ];
}

function mountFor({ path, access }: Rule, target = path): string[] {
  if (access !== 'hide') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
  return statOf(path)?.isDirectory() ? ['--tmpfs', target] : ['--dev-bind', '/dev/null', target];
}

function readOnly(path: string): string[] {
  return statOf(path)?.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind-try', path, path];
}

/** Whether the command redirects to this file. A leftover with that name must not be mounted read-only in its way. */
function isOutputFile(path: string, { args }: ProcessSpec): boolean {
  return statOf(path)?.isFile() === true && args.some((argument) => /[>=]\s*$/.test(argument.split(path)[0] ?? ''));
}
