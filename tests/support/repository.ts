import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Writes `{ path: content }` under `root`. Null deletes; a script that starts with `#!` is made executable. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(root, path);
    if (content === null) rmSync(target, { recursive: true, force: true });
    else {
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
    }
  }
}

/** A scratch folder with these files. It goes with the test file's temp folder. */
export function folder(files = {}, prefix = 'project-') {
  const root = mkdtempSync(join(tmpdir(), prefix));
  writeFiles(root, files);
  return root;
}

export function git(root, ...args) {
  return execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

export function commit(root, files, message = 'chore: change files') {
  writeFiles(root, files);
  git(root, 'add', '-A');
  git(root, 'commit', '-q', '--allow-empty', '-m', message);
  return git(root, 'rev-parse', 'HEAD');
}

/** A real repository whose first commit holds these files. */
export function repository(files = {}, prefix = undefined) {
  const root = folder({}, prefix);
  git(root, 'init', '-q');
  commit(root, files, 'chore: start');
  return root;
}
