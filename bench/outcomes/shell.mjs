import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/scratch.mjs';

export function run(cwd, command, ...args) {
  return execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

export function commitAll(root) {
  run(root, 'git', 'init', '--quiet', '--initial-branch=main');
  run(root, 'git', 'config', 'user.name', 'Bench');
  run(root, 'git', 'config', 'user.email', 'bench@example.com');
  run(root, 'git', 'add', '--all');
  run(root, 'git', 'commit', '--quiet', '--message', 'Start');
}

export function fromNpm(release, folder = scratchFolder()) {
  return unpack(folder, (into) => run(into, 'npm', 'pack', '--silent', release));
}

/** The source distribution, which has the tests. */
export function fromPypi(name, version, folder = scratchFolder()) {
  const pip = ['-m', 'pip', 'download', '--quiet', '--no-deps', '--no-binary', name, `${name}==${version}`];
  return unpack(folder, (into) => run(into, 'python3', ...pip));
}

function unpack(folder, download) {
  const into = scratchFolder();
  download(into);
  mkdirSync(folder, { recursive: true });
  run(folder, 'tar', '-xf', join(into, readdirSync(into)[0]), '--strip-components=1');
  return folder;
}
