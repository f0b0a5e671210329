import { expect, test } from 'vitest';
import { changedFile } from '../../../src/gates/change.ts';
import { judgeUncommitted } from '../../../src/gates/green/uncommitted.ts';
import { added } from '../verdict.ts';

test.each([
  ['src/rates.ts', 'src/cart.ts', "import { rate } from './rates.js';"],
  ['lib/rates/index.js', 'src/cart.js', "const rates = require('../lib/rates');"],
  ['data/rates.json', 'src/cart.js', "const rates = readFileSync('data/rates.json');"],
  ['shop/rates.py', 'shop/cart.py', 'from .rates import rate'],
  ['shop/rates.py', 'shop/web/cart.py', 'from .. import taxes, rates as r'],
  ['src/shop/rates/__init__.py', 'tests/test_cart.py', 'import shop.rates'],
  ['src/rates.rs', 'src/lib.rs', 'pub mod rates;'],
])('the untracked %s is needed by %s: %s', (untracked, path, line) => {
  expect(judgeUncommitted(['spec.md', untracked], [added(path, `\n${line}\n`)])).toMatchObject([
    { file: path, line: 2, certain: false, message: expect.stringContaining(untracked) },
  ]);
});

test.each([
  ['a namesake elsewhere', added('web/cart.js', "import './rates.js';")],
  ['a package of that name', added('src/cart.js', "import 'rates';")],
  ['an older import', changedFile('src/cart.js', "import './rates.js';\n", "import './rates.js';\nrun();\n")],
])('%s is left alone', (_, file) => {
  expect(judgeUncommitted(['src/rates.js'], [file])).toEqual([]);
});
