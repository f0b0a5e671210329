const { run, restoreEnvironment, start, endOnMessage, isSelected } = require('../report.cjs');

const NARROWED = 'ANGRY_RALPH_NARROWED';
const UNWANTED = /^--(watch|test-update-snapshots)$/;

function hookRunner() {
  const flags = process.execArgv;
  if (!flags.includes('--test')) return;
  if (flags.some((flag) => UNWANTED.test(flag))) restart(flags.filter((flag) => !UNWANTED.test(flag)));
  start('node:test');
  if (run.only) skipOtherFiles();
  endOnMessage(/^Could not find '/);
}

/** The runner starts a process for each file. For a file that is not wanted, a shell that does nothing is far cheaper. */
function skipOtherFiles() {
  process.env[NARROWED] = '1';
  const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const isTestFile = options.envPairs?.some((pair) => pair.startsWith('NODE_TEST_CONTEXT='));
    const isWanted = !isTestFile || process.env.NODE_TEST_CONTEXT || options.args.some(isSelected);
    return spawn.call(this, isWanted ? options : { ...options, file: '/bin/sh', args: ['sh', '-c', ':'] });
  };
}

/** Files are also narrowed here, in their own processes, so that only what the project's command selects can run. */
function hookTestFile() {
  if (process.env[NARROWED] && !isSelected(process.argv[1])) process.exit(0);
  delete process.env[NARROWED];
  restoreEnvironment();
}

function restart(flags) {
  const { spawnSync } = require('node:child_process');
  const { status } = spawnSync(process.execPath, [...flags, ...process.argv.slice(1)], { stdio: 'inherit' });
  process.exit(status ?? 1);
}

module.exports = { hookRunner, hookTestFile };
