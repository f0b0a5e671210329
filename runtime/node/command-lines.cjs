// Runners that are hooked by rewriting their arguments before they read them.
const { join } = require('node:path');
const { positionals, splitAt, without } = require('../arguments.cjs');
const { run, restoreEnvironment, emit, start, endOnMessage, stem } = require('../report.cjs');

const BOOLEAN_OR_COUNT = /^(true|false|\d+)$/;
const TAKES_VALUE =
  /^(-[cw]|--(config|root|rootDir|dir|project|reporter|env|environment|mode|pool|maxWorkers|testTimeout|outputFile\S*))$/;
const TAKES_PACKAGES = /^(-[CF]|--(filter|dir|cwd|concurrency|workspace-concurrency))$/;

function rewrite(change) {
  const { own, rest } = splitAt('--', process.argv.slice(2));
  process.argv.splice(2, process.argv.length, ...change(own, rest), ...rest);
}

/** Our filters would add to the project's own and so select more tests. A command that has filters is not narrowed. */
function narrows(args, rest) {
  const canNarrow = run.only !== undefined && rest.length < 2 && positionals(args, TAKES_VALUE).length === 0;
  if (canNarrow) emit({ type: 'partial' });
  return canNarrow;
}

function filePatterns() {
  return run.only.map((file) => `${stem(file).replace(/[^\w-]/g, '.')}[.]`);
}

function hookVitest() {
  if (/^(bench|list|init|--version|-v|--help|-h|--merge-reports)$/.test(process.argv[2] ?? '')) return;
  start('vitest');
  endOnMessage(/^.{0,12}No test files found/s);
  restoreEnvironment();
  rewrite((own, rest) => {
    const unwanted = /^(-[uw]|--(update|watch|ui|bail|run))$/;
    let args = without(own, unwanted, /^(true|false|\d+|new|all|none)$/);
    const subcommand = args.findIndex((arg) => /^(run|watch|dev)$/.test(arg));
    args = args.filter((_, index) => index !== subcommand);
    if (narrows(args, rest)) {
      args = [...run.only.map(stem), ...without(args, /^--coverage(\.enabled)?$/), '--coverage.enabled=false'];
    }
    const hasReporter = args.some((arg) => arg.startsWith('--reporter'));
    const reporters = [...(hasReporter ? [] : ['default']), join(__dirname, 'vitest-reporter.mjs')];
    return ['run', ...args, '--bail=0', ...reporters.map((name) => `--reporter=${name}`)];
  });
}

function hookJest() {
  if (process.argv.some((arg) => /^(--(version|help|listTests|showConfig|clearCache|init)|-[vh])$/.test(arg))) return;
  start('jest');
  endOnMessage(/^\S*No tests found, exiting with code 1/);
  restoreEnvironment();
  rewrite((own, rest) => {
    const unwanted = /^(-[ubf]|--(updateSnapshot|update-snapshot|watch|watchAll|bail|ci|no-ci|onlyFailures))$/;
    let args = without(own, unwanted, BOOLEAN_OR_COUNT);
    if (narrows(args, rest)) {
      args = [
        ...filePatterns(),
        ...without(args, /^--(coverage|collectCoverage)$/, BOOLEAN_OR_COUNT),
        '--coverage=false',
      ];
    }
    const hasReporter = args.some((arg) => arg.startsWith('--reporters'));
    const reporters = [...(hasReporter ? [] : ['default']), join(__dirname, 'jest-reporter.cjs')];
    return [...args, '--ci', '--bail=0', ...reporters.map((name) => `--reporters=${name}`)];
  });
}

/** Mocha may start itself again with other Node.js flags, so its report is opened by a plugin. */
function hookMocha() {
  if (process.argv[2] === 'init') return;
  rewrite((own) => ['--require', join(__dirname, 'mocha-plugin.cjs'), ...without(own, /^(-w|--watch)$/), '--no-watch']);
}

function hookPlaywright() {
  if (process.argv[2] !== 'test' || process.argv.some((arg) => /^(--(list|help)|-h)$/.test(arg))) return;
  start('playwright');
  restoreEnvironment();
  // Unlike `--reporter`, this adds to the project's reporters.
  process.env.PW_TEST_REPORTER = join(__dirname, 'playwright-reporter.cjs');
  rewrite(([subcommand, ...own], rest) => {
    const unwanted = /^(-[ux]|--(update-snapshots|max-failures|ui|last-failed))$/;
    const args = without(own, unwanted, /^(\d+|all|changed|missing)$/);
    return [subcommand, ...(narrows(args, rest) ? filePatterns() : []), ...args, '--max-failures=0'];
  });
}

/** Turbo would stop the other packages' tests at the first failure. With a second task, that may be intended. */
function hookTurbo() {
  rewrite((own) => {
    const given = without(own, /^--continue$/);
    const [task = '', ...others] = positionals(given, TAKES_PACKAGES).filter((word) => word !== 'run');
    return task.includes('test') && others.length === 0 ? [...given, '--continue'] : own;
  });
}

/** pnpm also stops at the first failure. `--no-bail` keeps the exit code only in a recursive run. */
function hookPnpm() {
  rewrite((own) => {
    const [script = ''] = positionals(own, TAKES_PACKAGES).filter((word) => word !== 'run');
    const flags = own.slice(0, own.indexOf(script));
    const isRecursive = flags.some((flag) => /^(-r|-F|--recursive|--filter(=.*)?)$/.test(flag));
    return isRecursive && script.includes('test') ? ['--no-bail', ...own] : own;
  });
}

module.exports = { hookVitest, hookJest, hookMocha, hookPlaywright, hookTurbo, hookPnpm };
