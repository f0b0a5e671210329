import { expect, test } from 'vitest';
import { changedFile } from '../../../src/gates/change.ts';
import { dependencyFolderFinding, judgeBulk } from '../../../src/gates/hygiene/bulk.ts';
import { added, verdictOf } from '../verdict.ts';

const binary = (path, megabytes, rest = {}) => ({
  path,
  status: 'added',
  size: megabytes * 2 ** 20,
  addedLines: new Set(),
  ...rest,
});

const link = (path, linkTarget) => binary(path, 0, { linkTarget });

test.each([
  ['dependency-folder', 'packages', [added('web/node_modules/a/index.js', '')]],
  ['dependency-folder', 'a virtual environment', [added('venv/lib/python3.11/site-packages/a.py', '')]],
  ['dependency-folder', "cargo's output", [added('target/debug/deps/a.d', '')]],
  ['large-file', 'a huge archive', [binary('backup.zip', 6)]],
  ['large-file', 'a huge film', [binary('demo.mp4', 40)]],
  ['outside-link', 'source that lies elsewhere', [link('src/cart.js', '/tmp/cart.js')]],
  ['outside-link', 'source that lies beside the repository', [link('src/cart.py', '../../cart.py')]],
  ['review', 'a link to a folder of the system', [link('logs', '/var/log/shop')]],
  ['review', 'a link into a dependency', [link('public/chart.js', '../node_modules/chart/index.js')]],
  ['clean', 'a link within the repository', [link('src/cart.js', '../lib/cart.js')]],
  ['review', 'a large picture', [binary('demo.gif', 6)]],
  ['review', 'a huge file that was tracked before', [binary('model.bin', 30, { status: 'modified' })]],
  ['review', 'source that no gate can read', [binary('src/a.js', 0.01)]],
  ['review', "a resolver test's made-up package", [added('tests/fixtures/node_modules/a/index.js', '')]],
  ['review', 'more in a tracked folder', [added('node_modules/a.js', ''), changedFile('node_modules/b.js', 'a', 'b')]],
  ['clean', 'an icon', [binary('icon.png', 0.2)]],
  ['clean', 'a large lock file', [binary('package-lock.json', 6)]],
  ['clean', 'a huge file that only moved', [binary('b.zip', 30, { renamedFrom: 'a.zip' })]],
  ['clean', 'removing packages', [changedFile('node_modules/a/index.js', 'a', undefined)]],
  ['clean', 'source under such names', [added('src/venv/create.py', ''), added('src/target/debug.rs', '')]],
])('%s: %s', (expected, _name, files) => {
  expect(verdictOf(judgeBulk(files))).toBe(expected);
});

test('a folder gets one finding, whatever is in it', () => {
  const files = [
    added('node_modules/a/index.js', ''),
    binary('node_modules/a/node_modules/b/b.node', 30),
    added('py/pyvenv.cfg', ''),
    added('py/lib/site-packages/a.py', ''),
  ];
  expect(judgeBulk(files)).toEqual([dependencyFolderFinding('node_modules/'), dependencyFolderFinding('py/')]);
});
