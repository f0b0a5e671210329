// Loaded into every Node.js process of a test command. It hooks the ones that are test runners.
const { existsSync, realpathSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');
const { run, restoreEnvironment } = require('../report.cjs');

const HOOKS = [
  [/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/, () => require('./command-lines.cjs').hookVitest()],
  [
    /\/jest(-cli)?\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/,
    () => require('./command-lines.cjs').hookJest(),
  ],
  [/\/mocha\/bin\/_?mocha(\.js)?$/, () => require('./command-lines.cjs').hookMocha()],
  [/\/(playwright|@playwright\/test)\/cli\.js$/, () => require('./command-lines.cjs').hookPlaywright()],
  [/\/turbo\/bin\/turbo$/, () => require('./command-lines.cjs').hookTurbo()],
  [/\/pnpm(\.[cm]?js)?$/, hookPnpm],
  [/\/(npm-cli|yarn(-[\d.]+)?)(\.[cm]?js)?$/, keepShimsFirst],
  // We cannot read these runners, and what their tests start is no part of the report.
  [/\/node_modules\/(ava|tape|uvu|jasmine|karma|cypress|@cucumber\/cucumber)\//, restoreEnvironment],
];

function hookPnpm() {
  keepShimsFirst();
  require('./command-lines.cjs').hookPnpm();
}

/** A package manager puts folders of its own at the front of a script's PATH. */
function keepShimsFirst() {
  const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const envPairs = options.envPairs?.map((pair) => pair.replace(/^PATH=/, () => `PATH=${run.additions.PATH.added}:`));
    return spawn.call(this, { ...options, envPairs });
  };
}

function hook() {
  if (process.env.NODE_TEST_CONTEXT) return require('./node-test.cjs').hookTestFile();
  const script = process.argv[1] && existsSync(process.argv[1]) ? realpathSync(process.argv[1]) : '';
  const [, hookProgram] = HOOKS.find(([pattern]) => pattern.test(script)) ?? [];
  return hookProgram ? hookProgram() : require('./node-test.cjs').hookRunner();
}

function reorder() {
  const { reverseNodeTests, shuffleTests } = require('./reorder.cjs');
  if (process.env.NODE_TEST_CONTEXT) reverseNodeTests();
  else shuffleTests();
}

if (run && isMainThread) hook();
if (run && isMainThread && process.env.ANGRY_RALPH_REORDER) reorder();
