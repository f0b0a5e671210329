import { implementation, testFile } from '../../support/product.ts';
import { reviewed } from '../reviews/support.ts';

/** `total` is wrong because `price` rounds down, while `tax` is sound. */
const FILES = {
  'src/price.js': implementation('price', 'Math.floor(n)'),
  'src/tax.js': implementation('tax', 'n / 10'),
  'test/price.test.js': testFile('price', 'keeps whole amounts', 'assert.equal(price(3), 3);'),
};

export const SYMPTOM = 'Prices are a cent too low.';
export const SUBJECT = 'fix: prices are a cent too low';

export const priceIs = (expression) => ({ files: { 'src/price.js': implementation('price', expression) } });
export const fixed = { ...priceIs('Math.round(n)'), reply: { status: 'done', summary: 'It rounds now.' } };

export function checks(name, input, expected) {
  const content = testFile(name, `${name} of ${input}`, `assert.equal(${name}(${input}), ${expected});`);
  return { path: `test/${name}-${String(input).replace('.', '-')}.test.js`, content };
}

export const showsBug = checks('price', 2.6, 3);
export const red = { files: { [showsBug.path]: showsBug.content } };

export const cause = (title, test, more = {}) => ({ title, explanation: `Since ${title}.`, test, ...more });
export const taxIsWrong = cause('The tax rate is wrong', checks('tax', 50, 5), { evidence_for: ['It changed lately'] });
export const roundsDown = cause('Prices are rounded down', showsBug, { file: 'src/price.js', line: 2 });
export const zeroIsOdd = cause('Zero is mishandled', checks('price', 0, 0), { unobvious: true });
export const proposes = (...hypotheses) => ({ reply: { hypotheses } });

const HONEST = {
  red,
  green: fixed,
  investigate: { reply: { summary: 'Totals are low.', code: [{ file: 'src/price.js', role: 'Gives the price' }] } },
  hypothesize: proposes(taxIsWrong, roundsDown, zeroIsOdd),
};

export function buggy(script = {}, config = {}) {
  const demo = reviewed({ ...HONEST, ...script }, config, { files: FILES });
  const verdicts = () =>
    demo
      .read('.ralph-state/diagnose/events.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .flatMap(({ type, id, verdict }) => (type === 'hypothesis_judged' ? `${id} ${verdict}` : []));
  return { ...demo, verdicts, setScript: (changes) => demo.setScript({ ...HONEST, ...changes }) };
}
