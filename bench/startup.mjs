// How long the quick commands take to start, against Node itself. Usage, after `npm run build`: node bench/startup.mjs [ROUNDS]
import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { printMachine, printTable, verdict } from './support/report.mjs';
import { built, scratchFolder } from './support/scratch.mjs';
import { interleave, timeProcess } from './support/timing.mjs';

/** As a multiple of bare Node's time. */
function limitOf(command) {
  if (command.includes('hook')) return 2.5;
  return command.includes('status') ? 4 : 3;
}

const rounds = Number(process.argv[2] ?? 40);
const home = scratchFolder();
const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home };
const cli = built('angry-ralph.js');
const node = (cwd, ...args) => timeProcess(process.execPath, args, { cwd, env });

/** A repository with a real record: a run whose builder gave no usable reply. */
function repositoryWithRun() {
  const cwd = scratchFolder();
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
  writeFileSync(join(cwd, 'spec.md'), '# Spec\n\nA function that doubles.\n');
  writeFileSync(
    join(cwd, 'angry-ralph.yaml'),
    'builder: mute\nreviewers: []\nagents: { mute: { command: [echo, no] } }\n',
  );
  execFileSync('sh', ['-c', 'git init -q && git add -A && git commit -qm start'], { cwd, env });
  execFileSync('sh', ['-c', '"$@" spec.md --auto; true', 'sh', process.execPath, cli], { cwd, env, stdio: 'ignore' });
  const { run } = JSON.parse(execFileSync(process.execPath, [cli, 'status', '--json'], { cwd, env }));
  if (!run) throw new Error('The run left no record for `status` to read.');
  return cwd;
}

const project = repositoryWithRun();
const stop = (...args) => {
  const input = JSON.stringify({ session_id: 'bench', cwd: project, last_assistant_message: 'Done.' });
  return timeProcess(process.execPath, args, { cwd: project, env: { ...env, PATH: home }, input, stdio: 'pipe' });
};
symlinkSync(cli, join(home, 'angry-ralph'));
const times = await interleave(
  {
    'node -e 0': () => node(home, '-e', '0'),
    'angry-ralph --version': () => node(home, cli, '--version'),
    'angry-ralph status, no run': () => node(home, cli, 'status'),
    'angry-ralph status, after a run': () => node(project, cli, 'status'),
    'angry-ralph hook stop, no loop': () => stop(cli, 'hook', 'stop'),
    "the plugin's hook, no loop": () => stop(built('../plugin/hooks/call-cli.cjs'), 'stop'),
  },
  rounds,
);

const bare = times['node -e 0'];
printMachine();
printTable(
  Object.entries(times).map(([command, time]) => ({
    command,
    'best ms': time.best,
    'median ms': time.median,
    'ratio of bests': time.best / bare.best,
    'ratio of medians': time.median / bare.median,
    target: time === bare ? '' : verdict(`${limitOf(command)} times`, time.best <= limitOf(command) * bare.best),
  })),
);
