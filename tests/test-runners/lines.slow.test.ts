import { expect, it } from 'vitest';
import { measureLines, REORDERED } from '../../src/test-runners/lines.ts';
import { runSuite } from '../../src/test-runners/run-suite.ts';
import { folder } from '../support/repository.ts';
import { describeWith, linkRunners, runnerEnvironment } from '../support/runners.ts';

// In each source, the third line is the one that no test runs. The second test passes only after the first.
const SHIP = 'function ship(n) {\n  if (n < 0) {\n    return -1;\n  }\n  return n * 2;\n}\n';
const TESTS = `let seen;
describe('ship', () => {
  it('first', () => { seen = ship(2); });
  it('second', () => { assert.equal(seen, 4); });
});
`;
const commonJs = (head = '', tests = TESTS) => ({
  'package.json': '{}',
  'ship.js': `${SHIP}module.exports = { ship };\n`,
  'test/ship.test.js': `${head}const assert = require('node:assert');\nconst { ship } = require('../ship.js');\n${tests}`,
});
const NODE_TEST = "const { describe, it } = require('node:test');\n";
const python = (tests) => ({
  'ship.py': 'def ship(n):\n    if n < 0:\n        return -1\n\n    return n * 2\n',
  'test_ship.py': `import subprocess, sys, unittest\nseen = []\nclass Ship(unittest.TestCase):\n${tests}    def test_second(self):\n        assert seen\n`,
});

const PROJECTS = [
  ['node:test', 'node --test', commonJs(NODE_TEST)],
  ['node:test', 'node --test test/', commonJs(NODE_TEST, TESTS.replace(/^(describe.*|\}\);)$/gm, ''))],
  ['mocha', 'node_modules/.bin/mocha', commonJs()],
  ['jest', 'node_modules/.bin/jest', commonJs()],
  [
    'vitest',
    'node_modules/.bin/vitest',
    {
      'ship.ts': `export ${SHIP.replace('(n)', '(n: number)')}`,
      'test/ship.test.js': `import { assert, describe, it } from 'vitest';\nimport { ship } from '../ship.ts';\n${TESTS}`,
    },
  ],
  [
    'pytest',
    'python3 -m pytest',
    python('    def test_first(self):\n        import ship\n        seen.append(ship.ship(2))\n'),
  ],
  [
    'unittest',
    'python3 -m unittest',
    python(
      '    def test_first(self):\n        seen.append(subprocess.run([sys.executable, "-c", "import ship; ship.ship(2)"]))\n',
    ),
  ],
];

for (const [runner, run, files] of PROJECTS) {
  describeWith(runner, run, () => {
    it('takes its tests in another order, and tells which lines ran', async () => {
      const root = linkRunners(folder(files), runner);
      const env = runnerEnvironment();
      const { value, coverage } = await measureLines({ root, env, files: Object.keys(files) }, (variables) =>
        runSuite({ root, commands: [{ run }], env: { ...env, ...variables, ...REORDERED }, timeoutMs: 120_000 }),
      );
      const failed = value[0].tests.filter(({ status }) => status === 'failed').map(({ name }) => name);
      expect(failed, value[0].output).toEqual([expect.stringContaining('second')]);
      const [, lines] = [...coverage].find(([path]) => path.startsWith('ship.'));
      expect([2, 3, 5].map((line) => lines.get(line))).toEqual([true, false, true]);
      expect([...coverage.keys()]).toContain(Object.keys(files).at(-1));
    });
  });
}

it.each([
  ['SIGTERM', [true, false, true]],
  ['SIGKILL', undefined],
])('calls no line untested that a server ran before its %s', async (signal, expected) => {
  const files = {
    'ship.js': `${SHIP}console.log(ship(2));\nsetInterval(() => {}, 1000);\n`,
    'test/ship.test.js': `const { once } = require('node:events');
require('node:test')('serves', async () => {
  const server = require('node:child_process').spawn(process.execPath, ['ship.js']);
  await once(server.stdout, 'data');
  server.kill('${signal}');
  await once(server, 'close');
});
`,
  };
  const [root, env] = [folder(files), runnerEnvironment()];
  const { value, coverage } = await measureLines({ root, env, files: Object.keys(files) }, (variables) =>
    runSuite({ root, commands: [{ run: 'node --test' }], env: { ...env, ...variables }, timeoutMs: 120_000 }),
  );
  expect(value[0].tests.map(({ status }) => status)).toEqual(['passed']);
  // The gate takes a language as measured only where a test file has coverage.
  const lines = coverage.has('test/ship.test.js') ? [2, 3, 5].map((n) => coverage.get('ship.js')?.get(n)) : undefined;
  expect(lines).toEqual(expected);
});
