const { spawnSync } = require('node:child_process');
const { writeFileSync } = require('node:fs');
const { splitAt, without } = require('../arguments.cjs');
const { narrowed } = require('./cargo.cjs');

/** The statuses come first and the tests' own output after the summary, so that neither is taken for the other. */
const OUTPUT = [
  '--color=never',
  '--no-fail-fast',
  '--status-level=all',
  '--final-status-level=none',
  '--failure-output=final',
  '--success-output=final',
];
const SWITCHES = /^--((no-)?fail-fast|n?ff|no-?capture)$/;
const SETTINGS = /^--(color|max-fail|(final-)?status-level|(failure|success)-output)$/;

module.exports = function nextest({ args, program, report, capture }) {
  const { own, rest } = splitAt('--', args);
  const flags = without(without(own, SWITCHES), SETTINGS, /./);
  // Nextest names a test's program, and only Cargo knows that program's source file.
  const manifest = flags.filter(
    (flag, index) => flag.startsWith('--manifest-path') || flags[index - 1] === '--manifest-path',
  );
  const metadata = spawnSync(program, ['metadata', '--no-deps', '--format-version=1', ...manifest], {
    maxBuffer: 2 ** 28,
  });
  writeFileSync(`${report}.json`, metadata.stdout ?? '');
  const { status, lines } = capture([...flags, ...OUTPUT, ...narrowed(flags), ...rest], { RUST_BACKTRACE: '0' });
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
  return status;
};
