const { existsSync, readFileSync } = require('node:fs');
const { dirname, resolve } = require('node:path');
const { splitAt, without } = require('../arguments.cjs');
const { run, emit, stem } = require('../report.cjs');

const ENVIRONMENT = {
  CARGO_TERM_COLOR: 'never',
  CARGO_TERM_QUIET: 'false',
  RUST_TEST_NOCAPTURE: '0',
  RUST_BACKTRACE: '0',
};

module.exports = function cargoTest({ args, capture }) {
  const { own, rest } = splitAt('--', args);
  const flags = without(
    own,
    /^(-q|--(quiet|no-fail-fast|message-format|color))$/,
    /^(json\S*|short|human|always|never|auto)$/,
  );
  const harnessFlags = without(rest, /^(-q|--(quiet|no-?capture|format|color))$/, /^(terse|pretty|always|never|auto)$/);
  const ours = ['--no-fail-fast', '--message-format=json', ...narrowed(flags)];
  const { status, lines } = capture([...flags, ...ours, ...harnessFlags], ENVIRONMENT);
  process.stdout.write(lines.map(readable).join(''));
  return status;
};

module.exports.narrowed = narrowed;

/** Cargo can select integration tests by file, and no others. */
function narrowed(flags) {
  const selectsItself = flags.some((flag) =>
    /^(-p|--(lib|bins?|tests?|doc|examples?|all-targets|package|exclude|manifest-path))\b/.test(flag),
  );
  const isTarget = (file) => dirname(file) === resolve('tests') && file.endsWith('.rs') && existsSync(file);
  if (selectsItself || !run.only?.every(isTarget) || !existsSync('Cargo.toml')) return [];
  if (/^\s*(autotests|\[\[test\]\])/m.test(readFileSync('Cargo.toml', 'utf8'))) return [];
  emit({ type: 'partial' });
  return run.only.map((file) => `--test=${stem(file)}`);
}

function readable(line) {
  try {
    return line.startsWith('{"reason":') ? (JSON.parse(line).message?.rendered ?? '') : `${line}\n`;
  } catch {
    return `${line}\n`;
  }
}
