import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findChromium } from '../../scripts/chromium.mjs';
import { judgeGreen, judgeGreenTwice } from '../../src/gates/green/index.ts';
import { judgeRed } from '../../src/gates/red/index.ts';
import { Sandbox } from '../../src/workspace/sandbox/index.ts';
import { declared, rulesOf } from '../gates/suite-results.ts';
import { describeWith, TOOLS } from '../support/runners.ts';
import { project, run } from './support.ts';

const nodeTest = (name, holds) => `require('node:test').test('${name}', () => require('assert').ok(${holds}));`;
const expected = (before, required) => ({ before, required, removedByRed: [], filesOfRed: [], mayFindNoTests: false });

/** What red and green say of a new test: when it fails, and when it passes. */
async function verdicts({ command, files, runners = [], path, source }) {
  const suite = async (added) => {
    const manifest = JSON.stringify({ scripts: { test: command } });
    const root = project(
      { 'package.json': manifest, 'old.test.js': nodeTest('old', true), ...files, ...added },
      ...runners,
    );
    return [await run(root, 'npm test')];
  };
  const [before, written] = [await suite({}), [declared(`${path} > adds`)]];
  const judge = async (holds) => {
    const now = await suite({ [path]: source(holds) });
    const red = judgeRed({ before, now, contracts: ['adds'], covers: [], written, existing: [], unparsable: [] });
    return { red: rulesOf(red), green: rulesOf(judgeGreen({ ...expected(before, written), now })) };
  };
  return { failing: await judge(false), passing: await judge(true) };
}

describe('beside a runner that we read', () => {
  const files = { 'e2e/run.js': "for (const name of require('fs').readdirSync(__dirname)) require('./' + name);" };
  const added = { files, path: 'e2e/adds.js', source: (holds) => `require('assert').ok(${holds});` };

  test.each(['node --test && node e2e/run.js', 'node e2e/run.js && node --test'])(
    "the exit code speaks for another's test, in `%s`",
    async (command) => {
      expect(await verdicts({ ...added, command })).toEqual({
        failing: { red: [], green: ['exit-code'] },
        passing: { red: ['nothing-red'], green: [] },
      });
    },
  );

  test('a step that runs no tests speaks for none', async () => {
    const { passing } = await verdicts({ ...added, command: 'node --test && node --check e2e/run.js' });
    expect(passing.green).toEqual(['not-run']);
  });
});

describeWith('playwright', 'Playwright', () => {
  const spec = (name, body) => `const { test, expect } = require('@playwright/test');\ntest('${name}', ${body});`;

  test('has its new test judged by name after node:test', async () => {
    const files = {
      'playwright.config.js': "module.exports = { testDir: 'e2e' };",
      'e2e/a.spec.js': spec('a', '() => {}'),
    };
    const source = (holds) => spec('adds', `() => expect(${holds}).toBe(true)`);
    const command = 'node --test && playwright test';
    expect(await verdicts({ command, files, runners: ['playwright'], path: 'e2e/new.spec.js', source })).toEqual({
      failing: { red: [], green: ['failing'] },
      passing: { red: ['nothing-red'], green: [] },
    });
  });

  test("drives a browser and its own server in the sandbox, beside the project's reporter", async () => {
    const config = {
      retries: 1,
      timeout: 100_000,
      reporter: 'list',
      webServer: { command: 'node server.js', wait: { stdout: 'PATTERN' } },
      projects: [{ name: 'desktop', use: { launchOptions: { executablePath: findChromium() } } }],
    };
    const root = project(
      {
        'playwright.config.js': `module.exports = ${JSON.stringify(config).replace('"PATTERN"', '/port (?<app_port>\\d+)/')};`,
        'server.js': `require('http').createServer((_, page) => page.end('hello')).listen(0, '127.0.0.1', function () { console.log('port ' + this.address().port); });`,
        'a.spec.js': spec(
          'greets',
          `async ({ page }) => { await page.goto('http://127.0.0.1:' + process.env.APP_PORT); expect(await page.content()).toContain('hello'); }`,
        ),
        'b.spec.js': spec('wavers', '() => expect(test.info().retry).toBe(1)'),
      },
      'playwright',
    );
    const sandbox = await Sandbox.open({ mode: 'required', write: [] });
    const exec = (command) => sandbox.run(command, { write: [root, process.env.TMPDIR] });
    const { tests, output } = await run(root, 'npx playwright test', { exec, timeoutMs: 400_000 });
    expect(tests, output).toMatchObject([
      { name: 'greets', suites: ['desktop'], file: 'a.spec.js', status: 'passed' },
      { name: 'wavers', status: 'passed', flaky: true },
    ]);
    expect(output).toContain('[desktop] › a.spec.js');
  });
});

const RETRIES = {
  pytest: {
    command: `PYTHONPATH=${join(TOOLS, 'python')} python3 -m pytest --reruns 2`,
    files: {
      'test_a.py':
        'tries = []\ndef test_wavers():\n    tries.append(1)\n    assert len(tries) > 1\ndef test_fails():\n    assert False\n',
    },
  },
  nextest: {
    command: 'cargo nextest run --retries 2',
    files: {
      'Cargo.toml': '[workspace]\nmembers = ["a"]\n',
      'a/Cargo.toml': '[package]\nname = "a"\n',
      'a/src/main.rs':
        'fn main() {}\n#[test] fn wavers() { std::fs::create_dir("seen").unwrap_err(); }\n#[test] fn fails() { panic!() }',
    },
  },
  vitest: {
    command: 'npx vitest --retry 2 --globals',
    files: { 'a.test.js': "let n = 0; it('wavers', () => expect(n++).toBe(1)); it('fails', () => expect(1).toBe(2));" },
  },
  jest: {
    command: 'npx jest',
    files: {
      'package.json': '{}',
      'a.test.js':
        "jest.retryTimes(2); let n = 0; it('wavers', () => expect(n++).toBe(1)); it('fails', () => expect(1).toBe(2));",
    },
  },
};

for (const [name, { command, files }] of Object.entries(RETRIES)) {
  describeWith(name, name, () => {
    test('a test that passes on a retry has passed, once, and is flaky', async () => {
      const now = [await run(project(files, name), command)];
      expect(now[0].incomplete).toBeUndefined();
      expect(now[0].tests.map(({ status }) => status).sort(), now[0].output).toEqual(['failed', 'passed']);
      const { flaky } = await judgeGreenTwice(expected(now, []), now, async () => now);
      expect(flaky).toEqual([expect.stringMatching(/\.(py|rs|js) > .*wavers$/)]);
    });
  });
}
