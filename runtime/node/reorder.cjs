// Makes the runner in this process run its tests in another order. It is loaded after the runner's own hook.
const { createHook } = require('node:async_hooks');
const { existsSync, readFileSync, realpathSync } = require('node:fs');

const script = process.argv[1] && existsSync(process.argv[1]) ? realpathSync(process.argv[1]) : '';

function addArguments(...added) {
  const end = process.argv.indexOf('--');
  process.argv.splice(end === -1 ? process.argv.length : end, 0, ...added);
}

function isAtLeast(major, minor) {
  const { version } = JSON.parse(readFileSync(script.replace(/(bin\/|dist\/)?[^/]+$/, 'package.json'), 'utf8'));
  const [own, ownMinor] = version.split('.').map(Number);
  return own > major || (own === major && ownMinor >= minor);
}

/** node:test has no such option. Its tests are async resources, which is the one way to get at their class. */
function reverseNodeTests() {
  const hook = createHook({
    init(_id, type, _trigger, root) {
      if (type !== 'Test') return;
      hook.disable();
      const prototype = Object.getPrototypeOf(root);
      const { start } = prototype;
      const waiting = [];
      const startAll = () => {
        for (const begin of waiting.splice(0).reverse()) begin();
      };
      prototype.start = function (...args) {
        // A test's own subtests are steps, which it orders itself.
        if (this.parent !== root && this.parent?.constructor.name !== 'Suite') return start.apply(this, args);
        return new Promise((resolve) => {
          waiting.push(() => resolve(start.apply(this, args)));
          if (waiting.length === 1) queueMicrotask(startAll);
        });
      };
    },
  }).enable();
}

/** These seeds nearly reverse a short list of tests. A random seed might leave it unchanged. */
function shuffleTests() {
  if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(script) && isAtLeast(1, 4))
    addArguments('--sequence.shuffle.tests', '--sequence.seed=395');
  if (/\/jest(-cli)?\/bin\/jest\.js$/.test(script) && isAtLeast(29, 5)) addArguments('--randomize', '--seed=4244');
}

module.exports = { reverseNodeTests, shuffleTests };
