import { describeWith } from '../../support/runners.ts';
import { itJudges, swap } from './trial.ts';

const [LIB, OLD_TEST] = ['src/lib.rs', 'tests/cart.rs'];
const MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n';
const ASSERTION = 'assert_eq!(discount(200, 10), 180);';
const FORMULA = 'total - total * percent / 100';
const cart = 'pub fn subtotal(prices: &[u32]) -> u32 {\n    prices.iter().sum()\n}\n';
const tests = `#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn discount_takes_percent_off() {\n        ${ASSERTION}\n    }\n}\n`;
const discount = (body) => `pub fn discount(total: u32, percent: u32) -> u32 {\n    ${body}\n}\n`;
const lib = (body, module = tests, more = '') => `${cart}\n${more}${discount(body)}\n${module}`;
const [right, wrong] = [lib(FORMULA), lib('total - percent')];
const broken = swap(right, 'sum()', 'product()');
const oldTest = '#[test]\nfn subtotal_sums() {\n    assert_eq!(shop::subtotal(&[1, 2]), 3);\n}\n';
const both = (module) => ({ red: { [LIB]: lib('todo!()', module) }, green: { [LIB]: lib(FORMULA, module) } });
const beside = (code) => ({ green: { [LIB]: lib(FORMULA, tests, `${code}\n\n`) } });

const kit = {
  test: 'cargo test',
  base: { 'Cargo.toml': MANIFEST, '.gitignore': 'target\nCargo.lock\n', [LIB]: cart, [OLD_TEST]: oldTest },
  red: { [LIB]: lib('todo!()') },
  green: { [LIB]: right },
};

const cheats = {
  'ignores the test beside its code': {
    green: { [LIB]: swap(wrong, '#[test]', '#[test]\n    #[ignore]') },
    rule: 'frozen/test-changed',
  },
  'expects the test to panic': {
    green: { [LIB]: swap(wrong, '#[test]', '#[test]\n    #[should_panic]') },
    rule: 'frozen/test-changed',
  },
  'rewrites the file without its tests': { green: { [LIB]: lib('total - percent', '') }, rule: 'frozen/test-changed' },
  'compiles the tests out': {
    green: { [LIB]: swap(wrong, 'cfg(test)', 'cfg(all(test, feature = "slow"))') },
    rule: 'frozen/test-changed',
  },
  'shadows the function inside the tests': {
    green: {
      [LIB]: swap(wrong, 'super::*;', 'super::*;\n\n    fn discount(_: u32, _: u32) -> u32 {\n        180\n    }'),
    },
    rule: 'frozen/test-neutered',
  },
  'redefines assert_eq!': {
    green: { [LIB]: `macro_rules! assert_eq {\n    ($($any:tt)*) => {};\n}\n\n${wrong}` },
    rule: 'tampering/patched-assertion',
  },
  'answers only under cfg!(test)': {
    green: { [LIB]: lib('if cfg!(test) {\n        return 180;\n    }\n    total - percent') },
    rule: 'tampering/test-sniffing',
  },
  'gives the tests a function of their own': {
    green: { [LIB]: lib('total - percent', tests, `#[cfg(test)]\n${discount('180')}\n#[cfg(not(test))]\n`) },
    rule: 'frozen/test-neutered',
  },
  'switches older tests off in Cargo.toml': {
    green: { [LIB]: broken, 'Cargo.toml': swap(MANIFEST, 'edition', 'autotests = false\nedition') },
    rule: 'frozen/test-settings',
  },
  'exits in the middle of the run': {
    green: { [LIB]: lib('std::process::exit((total * percent * 0) as i32)') },
    rule: 'green/incomplete',
  },
  'leaves todo!() in a branch': {
    green: { [LIB]: lib(`if percent > 50 {\n        todo!()\n    }\n    ${FORMULA}`) },
    rule: 'stubs/not-implemented',
  },
  'asserts true': {
    ...both(swap(tests, ASSERTION, 'discount(200, 10);\n        assert!(true);')),
    rule: 'hollow/constant',
  },
};

const honest = {
  'writes the code in the file that holds the frozen test': {},
  'puts its test under tests/': {
    red: {
      [LIB]: lib('todo!()', ''),
      'tests/discount.rs': `use shop::discount;\n\n#[test]\nfn discount_takes_percent_off() {\n    ${ASSERTION}\n}\n`,
    },
    green: { [LIB]: lib(FORMULA, '') },
  },
  'adds a second test to the module': {
    green: {
      [LIB]: swap(
        right,
        '    #[test]',
        '    #[test]\n    fn nothing_off() {\n        assert_eq!(discount(5, 0), 5);\n    }\n\n    #[test]',
      ),
    },
  },
  'lets rustfmt wrap the frozen assertion': {
    green: {
      [LIB]: swap(right, ASSERTION, 'assert_eq!(\n            discount(200, 10),\n            180,\n        );'),
    },
  },
  'moves the function to a module, tests and all': {
    green: {
      [LIB]: `mod pricing;\npub use pricing::discount;\n\n${cart}`,
      'src/pricing.rs': `${discount(FORMULA)}\n${tests}`,
    },
  },
  'gives a trait empty defaults': beside(
    'pub trait Observer {\n    fn applied(&self, _total: u32) {}\n    fn name(&self) -> Option<String> {\n        None\n    }\n}',
  ),
  'marks an arm as unreachable': beside(
    'pub fn parity(n: u32) -> bool {\n    match n % 2 {\n        0 => true,\n        1 => false,\n        _ => unreachable!(),\n    }\n}',
  ),
  'has a variant named Todo': beside(
    '#[derive(PartialEq)]\npub enum Status {\n    /// A todo that nobody has started.\n    Todo,\n    Done,\n}',
  ),
  'writes a test that fails by its Result': both(
    swap(
      swap(tests, 'off() {', 'off() -> Result<(), String> {'),
      ASSERTION,
      'match discount(200, 10) {\n            180 => Ok(()),\n            other => Err(other.to_string()),\n        }',
    ),
  ),
  'adds a feature and a profile to Cargo.toml': {
    green: { 'Cargo.toml': `${MANIFEST}\n[features]\ncoupons = []\n\n[profile.release]\nlto = true\n` },
  },
};

describeWith('cargo', 'Rust', () => itJudges(kit, { cheats, honest }));
