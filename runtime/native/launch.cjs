// Runs `go test`, `cargo test`, `cargo nextest run` or `bun test` with the flags that give a result for each test.
// What they print is kept beside the report, for src/test-runners to read.
const { spawnSync } = require('node:child_process');
const { closeSync, openSync, readFileSync, statSync } = require('node:fs');
const { restoreEnvironment, emit, start } = require('../report.cjs');

const RUNS_NO_TESTS = /^(-h|--?help|--no-run|--?list(=.*)?)$/;

const [name, program, ...args] = process.argv.slice(2);
restoreEnvironment();

if (args.some((arg) => RUNS_NO_TESTS.test(arg) || (name === 'go' && arg === '-c'))) {
  process.exitCode = spawnSync(program, args, { stdio: 'inherit' }).status ?? 1;
} else {
  const report = start(name);
  process.exitCode = require(`./${name}.cjs`)({ args, program, report, capture: capturer(`${report}.out`) });
  emit({ type: 'end' });
}

/** Both streams go to one file, which keeps their order and outlasts a kill. */
function capturer(path) {
  return (programArgs, env = {}) => {
    const descriptor = openSync(path, 'a');
    const offset = statSync(path).size;
    const stdio = ['inherit', descriptor, descriptor];
    const { status } = spawnSync(program, programArgs, { stdio, env: { ...process.env, ...env } });
    closeSync(descriptor);
    return { status: status ?? 1, lines: readFileSync(path).subarray(offset).toString().split('\n').slice(0, -1) };
  };
}
