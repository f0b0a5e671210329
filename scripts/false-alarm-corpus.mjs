// Makes a git repository of each package in false-alarm-corpus.txt, with a commit for each release.
// Usage, on Debian 12: node scripts/false-alarm-corpus.mjs FOLDER
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const DEBIAN_SOURCES = ['usr/lib/python3/dist-packages', 'usr/share/gocode/src', 'usr/share/cargo/registry'];
const AUTHOR = ['-c', 'user.name=corpus', '-c', 'user.email=corpus@example.com'];

const [target] = process.argv.slice(2);
if (!target) {
  console.error('Name the folder to fill: node scripts/false-alarm-corpus.mjs FOLDER');
  process.exit(2);
}

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });

for (const line of readFileSync(new URL('false-alarm-corpus.txt', import.meta.url), 'utf8').match(/^\w.*/gm)) {
  const [group, name, ...releases] = line.split(' ');
  const repository = resolve(target, group, name.replace('/', '-'));
  rmSync(repository, { recursive: true, force: true });
  mkdirSync(repository, { recursive: true });
  run(repository, 'git', 'init', '--quiet');
  if (releases.length === 0) commit(repository, name, unpackDebian);
  for (const release of releases) commit(repository, `${name}@${release}`, unpackNpm);
  console.log(repository);
}

function commit(repository, name, unpack) {
  const scratch = mkdtempSync(join(tmpdir(), 'corpus-'));
  try {
    const sources = innermost(unpack(scratch, name));
    const git = (...args) => run(sources, 'git', `--git-dir=${repository}/.git`, '--work-tree=.', ...AUTHOR, ...args);
    git('add', '--all', '--force');
    git('commit', '--quiet', '--allow-empty', '--message', name);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function unpackNpm(scratch, name) {
  run(scratch, 'npm', 'pack', '--silent', name);
  run(scratch, 'tar', '--extract', '--file', readdirSync(scratch)[0]);
  return join(scratch, 'package');
}

function unpackDebian(scratch, name) {
  run(scratch, 'apt-get', 'download', '-qq', name);
  run(scratch, 'dpkg-deb', '--extract', readdirSync(scratch)[0], '.');
  return DEBIAN_SOURCES.map((folder) => join(scratch, folder)).find(existsSync);
}

/** Past folders that hold only one other, such as `github.com/spf13/`. */
function innermost(folder) {
  const [first, ...others] = readdirSync(folder, { withFileTypes: true });
  return others.length === 0 && first.isDirectory() ? innermost(join(folder, first.name)) : folder;
}
