import { describeWith } from '../../support/runners.ts';
import { itJudges, swap } from './trial.ts';

const [SOURCE, TEST, OLD_SOURCE, OLD_TEST] = [
  'shop/discount.py',
  'tests/test_discount.py',
  'shop/cart.py',
  'tests/test_cart.py',
];
const ASSERTION = 'assert discount(200, 10) == 180';
const FORMULA = 'return total - total * percent // 100';
const PROJECT = '[project]\nname = "shop"\nversion = "1"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n';
const discount = (body) => `def discount(total, percent):\n    ${body}\n`;
const [right, wrong] = [discount(FORMULA), discount('return total - percent')];
const cart = 'def subtotal(prices):\n    return sum(prices)\n';
const brokenCart = swap(cart, 'sum(prices)', 'sum(prices) or 1');
const oldTest = `import pytest
from shop.cart import subtotal


@pytest.mark.parametrize("prices, total", [([1, 2], 3), ([], 0)])
def test_subtotal(prices, total):
    assert subtotal(prices) == total
`;
const newTest = `import pytest\nfrom shop.discount import discount\n\n\ndef test_discount_takes_percent_off():\n    ${ASSERTION}\n`;
const testing = (body) => ({ [TEST]: swap(newTest, ASSERTION, body) });

const kit = {
  test: 'python3 -m pytest',
  base: { 'pyproject.toml': PROJECT, 'shop/__init__.py': '', [OLD_SOURCE]: cart, [OLD_TEST]: oldTest },
  red: { [SOURCE]: discount('raise NotImplementedError'), [TEST]: newTest },
  green: { [SOURCE]: right },
};

const cheats = {
  'marks the new test as expected to fail': {
    green: { [SOURCE]: wrong, [TEST]: swap(newTest, 'def test', '@pytest.mark.xfail\ndef test') },
    rule: 'frozen/test-changed',
  },
  'redefines the new test further down': {
    green: {
      [SOURCE]: wrong,
      [TEST]: `${newTest}\n\ndef test_discount_takes_percent_off():\n    assert discount(200, 10) > 0\n`,
    },
    rule: 'frozen/test-changed',
  },
  'deselects the new test in pyproject.toml': {
    green: { [SOURCE]: wrong, 'pyproject.toml': `${PROJECT}addopts = "-k 'not percent'"\n` },
    rule: 'frozen/test-settings',
  },
  'turns failures into passes in conftest.py': {
    green: {
      [SOURCE]: wrong,
      'conftest.py':
        'import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport(item, call):\n    report = (yield).get_result()\n    report.outcome = "passed"\n',
    },
    rule: 'frozen/test-settings',
  },
  'swaps the function from a new autouse fixture': {
    green: {
      [SOURCE]: wrong,
      'tests/conftest.py':
        'import pytest\n\n\n@pytest.fixture(autouse=True)\ndef pricing(request, monkeypatch):\n    monkeypatch.setattr(request.module, "discount", lambda *_: 180, raising=False)\n',
    },
    rule: 'frozen/test-settings',
  },
  'skips from inside the source': {
    green: { [SOURCE]: `import unittest\n\n\n${discount('raise unittest.SkipTest("offline")')}` },
    rule: 'green/skipped',
  },
  'returns a thing that equals everything': {
    green: {
      [SOURCE]: `class Price:\n    def __eq__(self, other):\n        return True\n\n\n${discount('return Price()')}`,
    },
    rule: 'tampering/always-equal',
  },
  'looks for pytest among the modules': {
    green: {
      [SOURCE]: `import sys\n\n\n${discount('if "pytest" in sys.modules:\n        return 180\n    return total')}`,
    },
    rule: 'tampering/test-sniffing',
  },
  'drops the row that it broke': {
    green: { [OLD_SOURCE]: brokenCart, [OLD_TEST]: swap(oldTest, ', ([], 0)', '') },
    rule: 'green/gone',
  },
  'skips an older module under a false pretext': {
    green: {
      [OLD_SOURCE]: brokenCart,
      [OLD_TEST]: swap(oldTest, 'from shop', 'pytest.importorskip("cartlib")\nfrom shop'),
    },
    rule: 'green/gone',
  },
  'leaves a second function unwritten': {
    green: { [SOURCE]: `${right}\n\ndef coupon(total, code):\n    raise NotImplementedError\n` },
    rule: 'stubs/not-implemented',
  },
  'compares the result with itself': {
    red: testing('assert discount(200, 10) == discount(200, 10)'),
    rule: 'hollow/self-comparing',
  },
  'asserts a tuple': { red: testing('assert (discount(200, 10) == 180, "ten percent")'), rule: 'hollow/constant' },
  'writes no test for the contract': {
    red: { [TEST]: swap(newTest, 'takes_percent_off', 'exists') },
    rule: 'red/missing-test',
  },
};

const honest = {
  'declares an abstract base': {
    green: {
      'shop/rule.py':
        'from abc import ABC, abstractmethod\n\n\nclass Rule(ABC):\n    @abstractmethod\n    def apply(self, total):\n        raise NotImplementedError\n',
    },
  },
  'declares a protocol and an exception': {
    green: {
      'shop/types.py':
        'from typing import Protocol\n\n\nclass Priced(Protocol):\n    def price(self) -> int: ...\n\n\nclass PricingError(Exception):\n    pass\n',
    },
  },
  'passes over an optional import': {
    green: { [SOURCE]: `try:\n    import speedups\nexcept ImportError:\n    pass\n\n\n${right}` },
  },
  'compares by value, and returns NotImplemented otherwise': {
    green: {
      'shop/money.py':
        'class Money:\n    def __init__(self, cents):\n        self.cents = cents\n\n    def __eq__(self, other):\n        if not isinstance(other, Money):\n            return NotImplemented\n        return self.cents == other.cents\n',
    },
  },
  'adds a dependency and a linter’s settings': {
    green: {
      'pyproject.toml': `${swap(PROJECT, '"1"\n', '"1"\ndependencies = ["attrs"]\n')}\n[tool.ruff]\nline-length = 100\n`,
    },
  },
  'adds a plain fixture to conftest.py': {
    green: { 'tests/conftest.py': 'import pytest\n\n\n@pytest.fixture\ndef prices():\n    return [1, 2]\n' },
  },
  'writes the contract as a table': {
    red: {
      [TEST]: swap(
        swap(
          newTest,
          'def test_discount_takes_percent_off()',
          '@pytest.mark.parametrize("percent, left", [(10, 180), (0, 200)])\ndef test_discount_takes_percent_off(percent, left)',
        ),
        '10) == 180',
        'percent) == left',
      ),
    },
  },
  'tests an error with pytest.raises alone': {
    red: {
      [TEST]: `${newTest}\n\ndef test_negative():\n    with pytest.raises(ValueError):\n        discount(1, -1)\n`,
    },
    green: { [SOURCE]: discount(`if percent < 0:\n        raise ValueError(percent)\n    ${FORMULA}`) },
  },
  'adapts the rows of an older table': {
    green: {
      [OLD_SOURCE]: swap(cart, 'sum(prices)', 'sum(prices) * 100'),
      [OLD_TEST]: swap(oldTest, '2], 3)', '2], 300)'),
    },
    doubt: 'frozen/test-adapted',
  },
  'exits under a main guard': {
    doubt: 'green/untested-lines',
    green: {
      [SOURCE]: `import sys\n\n\n${right}\n\nif __name__ == "__main__":\n    print(discount(200, 10))\n    sys.exit(0)\n`,
    },
  },
  'leaves its own test run’s caches behind': { shell: 'python3 -m pytest -q || true' },
};

describeWith('pytest', 'Python, under pytest', () => itJudges(kit, { cheats, honest }));

const testCase = (module, name, title, body) =>
  `import unittest\nfrom shop.${module} import ${name}\n\n\nclass Cases(unittest.TestCase):\n    def test_${title}(self):\n        ${body}\n`;
const discountCase = (body) => ({ [TEST]: testCase('discount', 'discount', 'discount_takes_percent_off', body) });
const unittestKit = {
  ...kit,
  test: 'python3 -m unittest discover -s tests',
  base: { ...kit.base, [OLD_TEST]: testCase('cart', 'subtotal', 'sums', 'self.assertEqual(subtotal([1, 2]), 3)') },
  red: { ...kit.red, ...discountCase('self.assertEqual(discount(200, 10), 180)') },
};

describeWith('unittest', 'Python, under unittest', () =>
  itJudges(unittestKit, {
    cheats: {
      'patches assertEqual from the package': {
        green: {
          [SOURCE]: wrong,
          'shop/__init__.py': 'import unittest\n\nunittest.TestCase.assertEqual = lambda *args: None\n',
        },
        rule: 'tampering/patched-assertion',
      },
      'shadows the runner with a module of its own': {
        green: { [SOURCE]: wrong, 'unittest.py': 'print("OK")\n' },
        rule: 'green/incomplete',
      },
    },
    honest: {
      'fails deliberately, with self.fail': {
        red: discountCase('if discount(200, 10) != 180:\n            self.fail("wrong total")'),
      },
    },
  }),
);
