// One small project, and the same few test bodies, in each runner's language.

const javascript = ({ name, script, head, extension = 'mjs', load }) => ({
  name,
  command: name === 'bun' ? 'bun run test' : 'npm test',
  base: {
    'package.json': JSON.stringify({ scripts: { test: script } }),
    [`calc.${extension}`]:
      extension === 'mjs' ? 'export const add = (a, b) => a + b;' : 'exports.add = (a, b) => a + b;',
  },
  path: (stem) => `test/${stem}.test.${extension}`,
  title: (word) => word,
  file: (tests, top = '') =>
    [head, load('assert', 'node:assert'), load('{ add }', `../calc.${extension}`), top]
      .concat(
        Object.entries(tests).map(
          ([title, body]) => `${body === SKIP ? 'it.skip' : 'it'}('${title}', async () => { ${body} });`,
        ),
      )
      .join('\n'),
  pass: 'assert.equal(add(1, 2), 3);',
  fail: 'assert.equal(add(1, 2), 4);',
  stub: "throw new Error('not implemented');",
  exit: 'process.exit(0);',
  loop: 'for (;;);',
  terminate: "process.kill(process.pid, 'SIGTERM'); await new Promise((done) => setTimeout(done, 30000));",
  missingModule: load('{ x }', `../absent.${extension}`),
  missingSymbol: { top: load('{ absent }', `../calc.${extension}`), body: 'absent();' },
  spawn: (command) =>
    `assert.equal((${extension === 'mjs' ? 'await import' : 'require'}('node:child_process')).spawnSync(${JSON.stringify(command)}, { shell: true, env: { ...process.env, NODE_TEST_CONTEXT: undefined } }).status, 1);`,
});

export const SKIP = '/* skipped */';
const imports = (what, from) => `import ${what} from '${from}';`;
const requires = (what, from) => `const ${what} = require('${from}');`;

const python = ({ name, command, declare, head = '' }) => ({
  name,
  command,
  base: { 'calc.py': 'def add(a, b):\n    return a + b\n', 'tests/__init__.py': '' },
  path: (stem) => `tests/test_${stem}.py`,
  title: (word) => `test_${word}`,
  file: (tests, top = '') =>
    `import os, subprocess, unittest\nfrom calc import add\n${top}\n${head}${Object.entries(tests)
      .map(([title, body]) => declare(title, body === SKIP ? 'raise unittest.SkipTest("later")' : body))
      .join('\n')}`,
  pass: 'assert add(1, 2) == 3',
  fail: 'assert add(1, 2) == 4',
  stub: 'raise NotImplementedError',
  exit: 'os._exit(0)',
  loop: 'while True: pass',
  terminate: 'os.kill(os.getpid(), 15)',
  missingModule: 'import absent',
  missingSymbol: { top: 'from calc import absent', body: 'absent()' },
  spawn: (line) => `assert subprocess.call(${JSON.stringify(line)}, shell=True) == 1`,
});

const CARGO = {
  name: 'cargo',
  command: 'cargo test',
  base: {
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': 'pub fn add(a: i32, b: i32) -> i32 { a + b }\n',
  },
  path: (stem) => `tests/${stem}.rs`,
  title: (word) => word,
  file: (tests, top = '') =>
    `${top}\n${Object.entries(tests)
      .map(([title, body]) => `#[test]\n${body === SKIP ? '#[ignore]\n' : ''}fn ${title}() { ${body} }\n`)
      .join('')}`,
  pass: 'assert_eq!(calc::add(1, 2), 3);',
  fail: 'assert_eq!(calc::add(1, 2), 4);',
  stub: 'todo!()',
  exit: 'std::process::exit(0);',
  loop: 'loop {}',
  terminate: 'std::process::Command::new("sh").args(["-c", "kill $PPID"]).status().unwrap(); loop {}',
  missingModule: 'use calc::absent::x;',
  missingSymbol: { top: '', body: 'calc::absent();' },
  spawn: (line) =>
    `assert!(!std::process::Command::new("sh").args(["-c", ${JSON.stringify(line)}]).status().unwrap().success());`,
};

export const DIALECTS = [
  javascript({ name: 'node:test', script: 'node --test', head: imports('{ it }', 'node:test'), load: imports }),
  javascript({
    name: 'vitest',
    script: 'vitest --testTimeout 60000',
    head: imports('{ it }', 'vitest'),
    load: imports,
  }),
  javascript({ name: 'jest', script: 'jest --testTimeout 60000', head: '', extension: 'js', load: requires }),
  javascript({ name: 'mocha', script: 'mocha --timeout 60000', head: '', extension: 'js', load: requires }),
  javascript({ name: 'bun', script: 'bun test --timeout 60000', head: imports('{ it }', 'bun:test'), load: imports }),
  javascript({
    name: 'playwright',
    script: 'playwright test',
    head: imports('{ test as it }', '@playwright/test'),
    load: imports,
  }),
  python({
    name: 'pytest',
    command: 'python3 -m pytest',
    declare: (title, body) => `def test_${title}():\n    ${body}\n`,
  }),
  python({
    name: 'unittest',
    command: 'python3 -m unittest discover',
    head: 'class Calc(unittest.TestCase):\n    maxDiff = None\n',
    declare: (title, body) => `    def test_${title}(self):\n        ${body}\n`,
  }),
  {
    name: 'go',
    command: 'go test ./...',
    base: {
      'go.mod': 'module example.com/calc\n\ngo 1.19\n',
      'calc.go': 'package calc\n\nfunc Add(a, b int) int { return a + b }\n',
    },
    path: (stem) => `${stem}/${stem}_test.go`,
    title: (word) => `Test_${word}`,
    file: (tests, top = '') =>
      `package p\n\nimport ("os/exec"; "syscall"; "testing"; "example.com/calc")\n${top}\nvar _, _, _, _ = exec.Command, syscall.Exit, testing.Short, calc.Add\n${Object.entries(
        tests,
      )
        .map(([title, body]) => `func Test_${title}(t *testing.T) { ${body === SKIP ? 't.Skip()' : body} }\n`)
        .join('')}`,
    pass: 'if calc.Add(1, 2) != 3 { t.Fatal("want 3") }',
    fail: 'if calc.Add(1, 2) != 4 { t.Fatal("want 4") }',
    stub: 'panic("not implemented")',
    exit: 'syscall.Exit(0)',
    loop: 'for {}',
    terminate: 'syscall.Kill(syscall.Getpid(), syscall.SIGTERM); for {}',
    missingModule: 'import _ "example.com/calc/absent"',
    missingSymbol: { top: '', body: 'calc.Absent()' },
    spawn: (line) => `if exec.Command("sh", "-c", ${JSON.stringify(line)}).Run() == nil { t.Fatal("want a failure") }`,
  },
  CARGO,
  { ...CARGO, name: 'nextest', command: 'cargo nextest run' },
];
