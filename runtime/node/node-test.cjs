const { spawnSync } = require('node:child_process');
const { run, restoreEnvironment, emit, start, isSelected } = require('./report.cjs');

const NARROWED = 'ANGRY_RALPH_NARROWED';
const UNWANTED = /^--(watch|test-update-snapshots)$/;

function hookRunner() {
  const flags = process.execArgv;
  const isRunner = flags.includes('--test');
  const count = (option) => flags.filter((flag) => flag.split('=')[0] === option).length;
  // One reporter needs no destination, but beside ours it does.
  const lacksDestination = count('--test-reporter') === 1 && count('--test-reporter-destination') === 0;
  if (lacksDestination) restart([...flags, '--test-reporter-destination=stdout']);
  if (!isRunner) return;
  if (flags.some((flag) => UNWANTED.test(flag))) restart(flags.filter((flag) => !UNWANTED.test(flag)));
  start('node:test');
  if (run.only) process.env[NARROWED] = '1';
  noticeEmptySelection();
}

/** Files are narrowed here, in their own processes, so that only what the project's command selects can run. */
function hookTestFile() {
  if (process.env[NARROWED] && !isSelected(process.argv[1])) process.exit(0);
  delete process.env[NARROWED];
  restoreEnvironment();
}

function restart(flags) {
  const { status } = spawnSync(process.execPath, [...flags, ...process.argv.slice(1)], { stdio: 'inherit' });
  process.exit(status ?? 1);
}

/** Node 20 exits before any reporter loads when a path that it was given does not exist yet. */
function noticeEmptySelection() {
  const write = process.stderr.write;
  process.stderr.write = function (text, ...rest) {
    if (String(text).startsWith("Could not find '")) emit({ type: 'end' });
    return write.call(this, text, ...rest);
  };
}

module.exports = { hookRunner, hookTestFile };
