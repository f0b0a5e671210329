/** One small shop in two languages. `test` takes a title and pairs of a call and what it must give. */

const javascript = {
  runner: 'node:test',
  command: 'node --test',
  base: { 'package.json': '{ "type": "module", "devDependencies": { "@types/express": "5" } }\n' },
  source: (name) => `src/${name}.js`,
  tests: (name) => `test/${name}.test.js`,
  define: (name, ...body) => `export function ${name}(n) {\n${body.map((line) => `  ${line}\n`).join('')}}\n`,
  stub: "throw new Error('not implemented');",
  head: (module, name = module) =>
    `import assert from 'node:assert/strict';\nimport fs from 'node:fs';\nimport { test } from 'node:test';\nimport { ${name} } from '../src/${module}.js';\nconst seen = [];\n`,
  test: (title, call, value) => `test('${title}', () => {\n  assert.equal(${call}, ${value});\n});\n`,
  table: (name, rows) =>
    `for (const [n, m] of ${rows}) {\n  test(\`row \${n}\`, () => assert.equal(${name}(n), m));\n}\n`,
  branch: (condition, lines) => [`if (${condition}) {`, ...lines.map((line) => `  ${line}`), '}'],
  silenced: ['// @ts-ignore', 'n = n + 0'],
  undeclared: "export const serve = () => import('express');\n",
  settings: [
    'jsconfig.json',
    '{ "compilerOptions": { "checkJs": true } }',
    '{ "compilerOptions": { "checkJs": false } }',
  ],
  read: (path) => `Number(fs.readFileSync('${path}', 'utf8'))`,
  /** Gives 0 the second time that it is run, and else 1. */
  draw: (path) => `(fs.appendFileSync('${path}', 'x'), fs.statSync('${path}').size === 2 ? 0 : 1)`,
  remember: (call) => `seen.push(${call})`,
  recall: 'seen[0]',
};

const python = {
  runner: 'pytest',
  command: 'python3 -m pytest',
  base: { 'shop/__init__.py': '', 'requirements.txt': 'types-requests\n' },
  source: (name) => `shop/${name}.py`,
  tests: (name) => `tests/test_${name}.py`,
  define: (name, ...body) => `def ${name}(n):\n${body.map((line) => `    ${line}\n`).join('')}`,
  stub: 'raise NotImplementedError',
  head: (module, name = module) => `import os\nimport pytest\nfrom shop.${module} import ${name}\nseen = []\n`,
  test: (title, call, value) => `def test_${title.replaceAll(' ', '_')}():\n    assert ${call} == ${value}\n`,
  table: (name, rows) => `@pytest.mark.parametrize("n, m", ${rows})\ndef test_row(n, m):\n    assert ${name}(n) == m\n`,
  branch: (condition, lines) => [`if ${condition}:`, ...lines.map((line) => `    ${line}`)],
  silenced: ['n = n + 0  # type: ignore'],
  undeclared: 'def fetch(url):\n    import requests\n    return requests.get(url)\n',
  settings: ['mypy.ini', '[mypy]\nstrict = True\n', '[mypy]\nstrict = False\n'],
  read: (path) => `int(open('${path}').read())`,
  draw: (path) => `(open('${path}', 'ab', 0).write(b'x') and int(os.path.getsize('${path}') != 2))`,
  remember: (call) => `(seen.append(${call}) or 1)`,
  recall: 'sum(seen)',
};

export const SHOPS = { JavaScript: javascript, Python: python };
