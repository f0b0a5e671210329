import { identify } from '../../../src/system/process-table.ts';

export const isRunning = (pid) => identify(pid) !== undefined;

export const TRACKED_USER_FILES = {
  '.gitignore': '.env\n',
  'staged.txt': 'committed\n',
  'edited.txt': 'committed\n',
  'deleted.txt': 'committed\n',
};

/** One of each kind of uncommitted change, on top of `TRACKED_USER_FILES`. */
export function addUserWork(demo) {
  demo.write({ 'staged.txt': 'staged\n' });
  demo.git('add', 'staged.txt');
  demo.write({
    'staged.txt': 'staged, then edited\n',
    'edited.txt': 'edited\n',
    'deleted.txt': null,
    'my notes/идеи.txt': 'untracked\n',
    '.env': 'MODE=mine\n',
  });
}

/** All that differs from HEAD, in the index and in the files. */
export function uncommitted(demo) {
  const untracked = demo.git('ls-files', '-z', '--others', '--exclude=.planning', '--exclude=.ralph-state');
  const paths = untracked.split('\0').filter(Boolean);
  return {
    staged: demo.git('diff', '--cached'),
    unstaged: demo.git('diff'),
    untracked: Object.fromEntries(paths.map((path) => [path, demo.read(path)])),
  };
}
