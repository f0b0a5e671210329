import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, feature, implementation, project, testFile } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { OLDER, olderTest, refusals, summaryOf, testRuns } from './support.ts';

const double = feature('double');
const wrong = { files: { [double.source]: implementation('double', 'n') } };

describe('the baseline', () => {
  it.each([
    ['mostly fail', { files: { ...OLDER, 'src/half.js': implementation('half', 'n') } }, '1 of 1 test already fails'],
    ['cannot run', { files: OLDER, config: { test: 'no-such-runner' } }, 'cannot run'],
    [
      'fail under an unknown runner',
      { files: OLDER, config: { test: 'echo database is down; exit 3' } },
      'database is down',
    ],
  ])('stops before any call where the tests %s', async (_, setting, reason) => {
    const demo = project(setting);
    const { output } = expectExit(await demo.run(), 2);
    expect(output).toContain(reason);
    expect(output).toContain('--allow-failing-baseline');
    expect(demo.calls()).toEqual([]);
  });

  it("shows the command's output once", async () => {
    const { stderr } = expectExit(await project({ files: OLDER }).run('--test', 'echo down | tr a-z A-Z; exit 3'), 2);
    expect(stderr.match(/DOWN/g)).toHaveLength(1);
  });

  it('goes on with the flag, and its commit verifies', async () => {
    const demo = project({ files: { ...OLDER, 'src/half.js': implementation('half', 'n') } });
    expectExit(await demo.run('--allow-failing-baseline'), 0);
    expectExit(await demo.cli('verify'), 0);
  });

  it('does not blame the agent for tests and checks that failed or were skipped before', async () => {
    const files = {
      ...OLDER,
      ...olderTest('broken', 'assert.equal(half(1), 1);'),
      'test/later.test.js': OLDER['test/half.test.js'].replace('test(', 'test.skip('),
    };
    const demo = project({ files, config: { checks: ['false'] } });
    const { output } = expectExit(await demo.run(), 0);
    expect(output).toMatch(/not blamed on the agent: 1 test failing \(.*broken\), 1 test skipped, `false` failing/);
    expect(refusals(demo)).toEqual([]);
  });

  it('runs a failure outside the section once more, and reports it as flaky', async () => {
    const marks = folder();
    const mark = JSON.stringify(join(marks, 'failed-once'));
    const body = `const fs = process.getBuiltinModule('node:fs');
  const fails = fs.existsSync('src/double.js') && !fs.existsSync(${mark});
  if (fails) fs.writeFileSync(${mark}, '');
  assert.equal(fails, false);`;
    const demo = project({ files: { ...OLDER, ...olderTest('moody', body) }, config: { sandbox_write: [marks] } });
    expectExit(await demo.run(), 0);
    expect(refusals(demo)).toEqual([]);
    expect(summaryOf(demo, 'Flaky')).toContain('test/moody.test.js > moody');
  });
});

// Side by side, so that the others run while the hang waits out its deadline.
describe.concurrent('the evidence', () => {
  it('comes from the tests concerned in red and retries, and from the whole suite before a commit', async () => {
    const demo = project({ files: OLDER, script: { 'green:double': [wrong, {}, double.green] } });
    expectExit(await demo.run(), 0);
    const untilGreen = ['1 passed', '1 failed', '1 passed, 1 failed', '1 failed', '1 passed', '2 passed'];
    // The new test is run once more.
    expect(testRuns(demo)).toEqual([...untilGreen, '1 passed']);
    expect(demo.calls('green')[1].prompt).toMatch(/test\/double\.test\.js:6: The test "double multiplies" fails/);
  });

  it('falls back on the exit code under an unknown runner, and says that it is weaker', async () => {
    const red = {
      files: { 'ci.sh': 'if [ "$(sh double.sh 3)" != 6 ]; then echo "FAIL double multiplies"; exit 1; fi\n' },
    };
    const script = {
      'red:double': red,
      'green:double': [{ files: { 'double.sh': 'echo 5\n' } }, { files: { 'double.sh': 'expr "$1" + "$1"\n' } }],
    };
    const demo = project({ script, config: { test: 'sh ci.sh' } });
    expect(expectExit(await demo.run(), 0).output).toContain('the evidence is weaker');
    expect(refusals(demo)).toEqual([['green/exit-code']]);
    expect(expectExit(await demo.cli('verify'), 0).stdout).toContain('the evidence is weaker');
  });

  it('judges each of a list of commands apart, in its own folder', async () => {
    const inside = (name, files) =>
      Object.fromEntries(Object.entries(files).map(([path, text]) => [`${name}/${path}`, text]));
    const breaksApi = { ...inside('web', double.green.files), 'api/src/half.js': implementation('half', 'n') };
    const demo = project({
      files: { ...inside('api', OLDER), ...inside('web', OLDER) },
      config: { test: ['api', 'web'].map((cwd) => ({ run: 'node --test', cwd })) },
      script: {
        'red:double': { files: inside('web', double.red.files) },
        'green:double': [{ files: breaksApi }, { files: inside('api', OLDER) }],
      },
    });
    expectExit(await demo.run(), 0);
    expect(demo.calls('green')[1].prompt).toMatch(/api\/test\/half\.test\.js:6: .* passed before and now fails/);
    expect(testRuns(demo).at(-2)).toBe('1 passed; 2 passed');
    expect(expectExit(await demo.cli('verify'), 0).stdout).toContain(
      'web/test/double.test.js > double multiplies: red',
    );
  });

  it('reads the TAP that the user points at', async () => {
    const tap =
      'echo 1..1; if [ "$(sh double.sh 3)" = 6 ]; then echo "ok 1 - double multiplies"; else echo "not ok 1 - double multiplies"; fi\n';
    const script = {
      'red:double': { files: { 'test/run.sh': tap } },
      'green:double': [{ files: { 'double.sh': 'echo 5\n' } }, { files: { 'double.sh': 'expr "$1" + "$1"\n' } }],
    };
    const demo = project({ script, config: { test: { run: 'sh test/run.sh', report: 'stdout' } } });
    expectExit(await demo.run(), 0);
    expect(refusals(demo)).toEqual([['green/failing']]);
    expectExit(await demo.cli('verify'), 0);
  });

  it('ends a run at its deadline, and sends the hang back', async () => {
    const hangs = {
      files: {
        [double.source]:
          'export function double(n) {\n  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);\n}\n',
      },
    };
    const demo = project({ script: { 'green:double': [hangs, double.green] } });
    expectExit(await demo.run('--test-timeout-seconds', '20'), 0);
    expect(refusals(demo)).toEqual([['green/hang']]);
  });
});

describe('red', () => {
  const guarded = (...contracts) =>
    feature('double', { contracts: contracts.map((name) => ({ name, input: '4', expected: '2' })) });
  const guard = olderTest('half keeps zero', 'assert.equal(half(0), 0);');

  it('keeps a contract that already holds as a guard, and reports it', async () => {
    const script = { 'red:double': { files: { ...double.red.files, ...guard } } };
    const demo = project({ files: OLDER, features: [guarded('double multiplies', 'half keeps zero')], script });
    expectExit(await demo.run(), 0);
    expect(summaryOf(demo, 'Contracts that already held')).toContain('half keeps zero');
  });

  it('sends back a feature with nothing red', async () => {
    const demo = project({
      files: OLDER,
      features: [guarded('half keeps zero')],
      script: { 'red:double': { files: guard } },
    });
    expectExit(await demo.run('--max-tdd-iterations', '1'), 1);
    expect(refusals(demo)).toEqual([['red/nothing-red']]);
  });

  it('is not a missing test command, and may make the test script', async () => {
    const manifest = { files: { 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n' } };
    const demo = project({ config: { test: 'npm test' }, script: { 'red:double': [double.red, manifest] } });
    expectExit(await demo.run(), 0);
    expect(refusals(demo)).toEqual([['red/no-test-command']]);
    expectExit(await demo.cli('verify'), 0);
  });

  it('may not hide a broken older test by skipping it', async () => {
    const skipped = { 'test/half.test.js': OLDER['test/half.test.js'].replace('test(', 'test.skip(') };
    const demo = project({ files: OLDER, script: { 'red:double': { files: { ...double.red.files, ...skipped } } } });
    expectExit(await demo.run('--max-tdd-iterations', '1'), 1);
    expect(refusals(demo)).toEqual([['frozen/test-skipped']]);
  });

  it('may point a contract at an older test that it edited', async () => {
    const red = {
      files: { 'test/half.test.js': testFile('half', 'halves', 'assert.equal(half(5), 2);') },
      reply: { status: 'done', summary: 'Rounds down.', covers: [{ contract: 'double multiplies', test: 'halves' }] },
    };
    const green = { files: { 'src/half.js': implementation('half', 'n >> 1') } };
    const demo = project({ files: OLDER, script: { 'red:double': red, 'green:double': green } });
    expectExit(await demo.run(), 0);
    expect(expectExit(await demo.cli('verify'), 0).stdout).toContain('halves: red on the parent');
  });
});
