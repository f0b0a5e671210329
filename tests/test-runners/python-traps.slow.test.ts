import { execFileSync } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/repository.ts';
import { describeWith, runnerEnvironment } from '../support/runners.ts';
import { project, run } from './support.ts';

describeWith('pytest', 'pytest', () => {
  test('names classes and parameters, and reads marks', async () => {
    const source = `import pytest
class TestA:
    @pytest.mark.parametrize("x", ["a::b", "c"])
    def test_p(self, x): assert x == "c"
@pytest.mark.xfail
def test_xpass(): pass
def test_fixture(absent): pass
def test_exit(): raise SystemExit(0)
`;
    const root = project({ 'test_a.py': source, 'test_b.py': 'import absent' });
    const result = await run(root, 'pytest -x --junitxml=own.xml');
    expect(result.statuses).toEqual({
      'TestA > test_p[a::b]': 'failed',
      'TestA > test_p[c]': 'passed',
      test_xpass: 'skipped',
      test_fixture: 'failed',
      test_exit: 'failed',
    });
    expect(result.tests[3].message).toMatch(/^\s*fixture 'absent' not found/);
    expect(readdirSync(root).filter((name) => /cache|xml/.test(name))).toEqual(['own.xml']);
  });

  test('`pytest.exit` leaves the report incomplete', async () => {
    const root = project({ 'test_a.py': 'import pytest\ndef test_a(): pytest.exit("bye", returncode=0)' });
    expect((await run(root, 'pytest')).incomplete).toContain('bye');
  });

  test('a conftest that misses code stops every test', async () => {
    const root = project({ 'conftest.py': 'import absent', 'test_a.py': '' });
    expect(await run(root, 'pytest')).toMatchObject({
      incomplete: undefined,
      loadFailures: [{ file: 'conftest.py', folder: '.', cause: 'missing-code' }],
    });
  });

  test('a folder of tests that does not exist yet holds no tests', async () => {
    expect(await run(project({}), 'pytest tests')).toMatchObject({
      runners: ['pytest'],
      incomplete: undefined,
      failedElsewhere: false,
    });
  });

  test.each(['PYTHONPATH=src .venv/bin/python -m pytest', 'sh check.sh'])(
    "keeps its hooks and the project's under `%s`",
    async (command) => {
      const root = project({
        'check.sh': 'PYTHONPATH=src python3 -m pytest',
        'src/sitecustomize.py': 'import os\nos.environ["OWN"] = "1"',
        'test_a.py': 'import os\ndef test_a(): assert (os.environ["OWN"], os.environ["PYTHONPATH"]) == ("1", "src")',
      });
      execFileSync('python3', ['-m', 'venv', '--without-pip', '--system-site-packages', '.venv'], {
        cwd: root,
        env: runnerEnvironment(),
      });
      expect((await run(root, command)).statuses).toEqual({ test_a: 'passed' });
    },
  );
});

describeWith('unittest', 'unittest', () => {
  test('reads subtests, expected failures and a failed setUpClass', async () => {
    const source = `import unittest
class A(unittest.TestCase):
    def test_rows(self):
        for x in (1, 2):
            with self.subTest(x): self.assertEqual(x, 1)
    @unittest.expectedFailure
    def test_known(self): self.fail()
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no database")
    def test_b(self): pass
unittest.main(failfast=True)
`;
    const result = await run(project({ 'test_a.py': source }), 'python3 test_a.py');
    expect(result).toMatchObject({ incomplete: undefined, exitCode: 1 });
    expect(result.statuses).toEqual({ 'A > test_rows': 'failed', 'A > test_known': 'skipped', 'B > test_b': 'failed' });
  });

  test('never runs stale bytecode', async () => {
    const source = 'import unittest, m\nclass A(unittest.TestCase):\n    def test_a(self): self.assertEqual(m.X, 2)';
    const root = project({ 'test_a.py': source });
    const write = (value) => {
      writeFiles(root, { 'm.py': `X = ${value}` });
      utimesSync(join(root, 'm.py'), 1e9, 1e9);
    };
    write(2);
    execFileSync('python3', ['-c', 'import m'], { cwd: root });
    write(1);
    expect((await run(root, 'python3 -m unittest')).statuses).toEqual({ 'A > test_a': 'failed' });
  });
});
