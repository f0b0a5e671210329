// Builds examples/settle in a scratch repository, from a recording. Arguments go to angry-ralph.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const LEDGER = '# Lisbon\nana paid 90.00 for ana, ben, cy\nben paid 10 for ana, cy\n';

const packageRoot = fileURLToPath(new URL('..', import.meta.url));
const cli = join(packageRoot, 'dist', 'angry-ralph.js');
const example = join(packageRoot, 'examples', 'settle');
const scratch = mkdtempSync(join(tmpdir(), 'angry-ralph-demo-'));
const project = join(scratch, 'settle');

// The user's own settings stay out: they may have no git identity, or sign their commits, or name other agents.
const env = { ...process.env, XDG_CONFIG_HOME: scratch, GIT_CONFIG_GLOBAL: devNull };

function run(command, ...args) {
  const { status } = spawnSync(command, args, { cwd: project, env, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

function show(...words) {
  console.log(`\n$ ${words.join(' ')}`);
  run(...words);
}

mkdirSync(project);
copyFileSync(join(example, 'spec.md'), join(project, 'spec.md'));
writeFileSync(join(scratch, 'trip.txt'), LEDGER);
run('git', 'init', '--quiet', '--initial-branch=main');
run('git', 'config', 'user.name', 'angry-ralph demo');
run('git', 'config', 'user.email', 'demo@example.com');
run('git', 'add', 'spec.md');
run('git', 'commit', '--quiet', '--message', 'docs: add the spec');

console.log(`Building examples/settle/spec.md in ${project}
The model's replies and edits are recorded, and no model is called. Git, the tests and the gates are live.
`);
run(process.execPath, cli, 'spec.md', '--auto', '--replay', join(example, 'recording'), ...process.argv.slice(2));

show('git', '--no-pager', 'log', '--oneline');
show('cat', '../trip.txt');
show('node', 'bin/settle.js', '../trip.txt');
console.log(`\nThe plan, the reviews and the commits are in ${project}`);
