// Loaded into every Node.js process of a test command. It hooks the ones that are test runners.
const { isMainThread } = require('node:worker_threads');
const { run } = require('./report.cjs');

if (run && isMainThread) {
  if (process.env.NODE_TEST_CONTEXT) require('./node-test.cjs').hookTestFile();
  else require('./node-test.cjs').hookRunner();
}
