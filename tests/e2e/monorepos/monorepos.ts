// In each, `apps/shop` uses `libs/core`, and `apps/other` has a failing test that a run about the shop must not meet.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { javaTest, mavenBuild, QUICK_JVM } from '../../support/jvm.ts';
import { TOOLS } from '../../support/runners.ts';

const json = JSON.stringify;
const nodeTest = (name, body, top = '') =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n${top}\ntest('${name}', () => {\n  ${body}\n});\n`;
const nodePackage = (name, more) => json({ name, type: 'module', scripts: { test: 'node --test' }, ...more });
const pythonPackage = (name, more = '') =>
  `[project]\nname = "${name}"\nversion = "1"\n${more}\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n`;
const crate = (name, more = '') => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;

export const MONOREPOS = [
  {
    name: 'pnpm with turbo',
    runners: ['pnpm', 'turbo'],
    lock: 'pnpm install --lockfile-only',
    files: {
      '.gitignore': 'node_modules\n.turbo\ndist\n',
      'package.json': json({
        name: 'root',
        packageManager: `pnpm@${JSON.parse(readFileSync(join(TOOLS, 'node_modules/pnpm/package.json'), 'utf8')).version}`,
        devDependencies: { turbo: `link:${join(TOOLS, 'node_modules/turbo')}` },
      }),
      'pnpm-workspace.yaml': 'packages: [apps/*, libs/*]\n',
      'turbo.json': json({ tasks: { build: { outputs: ['dist/**'] }, test: { dependsOn: ['^build'] } } }),
      'libs/core/package.json': nodePackage('core', {
        main: 'dist/index.js',
        scripts: { build: 'mkdir -p dist && cp index.js dist' },
      }),
      'libs/core/index.js': 'export const TWO = 2;\n',
      'apps/shop/package.json': nodePackage('shop', { dependencies: { core: 'workspace:*' } }),
      'apps/shop/old.test.js': nodeTest('old', 'assert.equal(TWO, 2);', "import { TWO } from 'core';"),
      'apps/other/package.json': nodePackage('other'),
      'apps/other/a.test.js': nodeTest('broken', 'assert.fail();'),
    },
    contract: 'doubles',
    red: {
      'apps/shop/new.test.js': nodeTest(
        'doubles',
        'assert.equal(double(3), 6);',
        "import { double } from './double.js';",
      ),
    },
    green: { 'apps/shop/double.js': "import { TWO } from 'core';\n\nexport const double = (n) => n * TWO;\n" },
    setup: 'pnpm install --frozen-lockfile',
  },
  {
    name: 'uv',
    runners: ['uv'],
    env: { UV_OFFLINE: '1', UV_CACHE_DIR: join(TOOLS, 'uv-cache') },
    lock: 'uv lock',
    files: {
      '.gitignore': '.venv\n__pycache__\n',
      'pyproject.toml': readFileSync('tests/fixtures/uv-root.toml', 'utf8'),
      'libs/core/pyproject.toml': pythonPackage('core'),
      'libs/core/src/core/__init__.py': 'TWO = 2\n',
      'apps/shop/pyproject.toml': pythonPackage(
        'shop',
        'dependencies = ["core"]\n[tool.uv.sources]\ncore.workspace = true',
      ),
      'apps/shop/src/shop/__init__.py': '',
      'apps/shop/tests/test_old.py': 'from core import TWO\n\n\ndef test_old():\n    assert TWO == 2\n',
      'apps/other/pyproject.toml': '[project]\nname = "other"\nversion = "1"\n',
      'apps/other/tests/test_a.py': 'def test_broken():\n    assert 1 == 2\n',
    },
    contract: 'test_doubles',
    red: {
      'apps/shop/tests/test_new.py': 'from shop import double\n\n\ndef test_doubles():\n    assert double(3) == 6\n',
    },
    green: { 'apps/shop/src/shop/__init__.py': 'from core import TWO\n\n\ndef double(n):\n    return n * TWO\n' },
    setup: 'uv sync --all-packages --frozen',
  },
  {
    name: 'Cargo',
    runners: ['cargo'],
    lock: 'cargo generate-lockfile',
    files: {
      '.gitignore': 'target\n',
      'Cargo.toml': '[workspace]\nmembers = ["apps/*", "libs/*"]\nresolver = "2"\n',
      'libs/core/Cargo.toml': crate('base'),
      'libs/core/src/lib.rs': 'pub const TWO: i32 = 2;\n',
      'apps/shop/Cargo.toml': crate('shop', '[dependencies]\nbase.path = "../../libs/core"\n'),
      'apps/shop/src/lib.rs': '',
      'apps/shop/tests/old.rs': '#[test]\nfn old() {\n    assert_eq!(base::TWO, 2);\n}\n',
      'apps/other/Cargo.toml': crate('other'),
      'apps/other/src/lib.rs': '#[test]\nfn broken() {\n    assert_eq!(1, 2);\n}\n',
    },
    contract: 'doubles',
    red: { 'apps/shop/tests/new.rs': '#[test]\nfn doubles() {\n    assert_eq!(shop::double(3), 6);\n}\n' },
    green: { 'apps/shop/src/lib.rs': 'pub fn double(n: i32) -> i32 {\n    n * base::TWO\n}\n' },
  },
  {
    name: 'Maven',
    runners: ['maven'],
    env: QUICK_JVM,
    files: {
      ...mavenBuild({ 'libs/core': [], 'apps/shop': ['core'], 'apps/other': [] }),
      'libs/core/src/main/java/Core.java': 'public class Core {\n  public static int TWO = 2;\n}\n',
      'libs/core/src/test/java/CoreTest.java': javaTest('CoreTest', { two: 'assertEquals(2, Core.TWO);' }),
      'apps/shop/src/test/java/OldTest.java': javaTest('OldTest', { old: 'assertEquals(2, Core.TWO);' }),
      'apps/other/src/test/java/OtherTest.java': javaTest('OtherTest', { broken: 'fail();' }),
    },
    contract: 'doubles',
    red: {
      'apps/shop/src/test/java/ShopTest.java': javaTest('ShopTest', { doubles: 'assertEquals(6, Shop.twice(3));' }),
    },
    green: {
      'apps/shop/src/main/java/Shop.java':
        'class Shop {\n  static int twice(int n) {\n    return n * Core.TWO;\n  }\n}\n',
    },
  },
];
