import { namesDefinedBy } from '../../source/tree/bindings.ts';
import { stringOf } from '../../source/tree/literals.ts';
import { shapeOf, wordsOf } from '../../source/tree/shape.ts';
import { field, namedChildren, parseTree, selfAndAncestors, type Tree, walk } from '../../source/tree/tree.ts';
import { isSuspectAlias, RUNNER_KEYS, type Setting, type SettingsFormat } from './setting.ts';

const OTHER_CONCERNS =
  /^(coverage|benchmark|typecheck|deps|server|css|build|plugins|resolve|optimizeDeps|transform|globals|use|webServer|\w+Options)$/;
const PYTEST_SELECTION =
  /^(collect_ignore(_glob)?|pytest_(ignore_collect|pycollect_makeitem|runtestloop|runtest_protocol|deselected))$/;
const INTERVENES =
  /\bskip|xfail|deselect|items\s*\[:\]|items\.(remove|pop|clear)|del items|\.outcome\s*=[^=]|force_result|exitstatus\s*=[^=]|\b_?exit\(|return (True|0)\b|\.obj\s*=[^=]|option\.(keyword|markexpr)\s*=[^=]/;
const PATCHED_NAME = /\b(?:setattr|patch|patch\.object)\([^'"()]*['"](?:[\w.]+\.)?(\w+)['"]/g;

/** `vitest.config.ts`, `jest.config.js` and similar files. */
export const runnerModule: SettingsFormat = {
  async read(path, text) {
    const root = (await parseTree(path, text))?.root;
    const definitions = new Map(
      namedChildren(root).flatMap((statement) => namesDefinedBy(statement).map((name) => [name, statement] as const)),
    );
    const counts = new Map<string, number>();
    return walk(root).flatMap((node): Setting[] => {
      const key = keyOf(node);
      if (!key) return [];
      const above = selfAndAncestors(node)
        .slice(1)
        .flatMap((outer) => keyOf(outer) ?? []);
      const doubtful = isSuspectAlias(key, node.text);
      const isViteOnly = /(^|\/)vite\.config/.test(path) && !above.includes('test');
      const isElsewhere = above.some(
        (outer) => RUNNER_KEYS.has(outer) || (OTHER_CONCERNS.test(outer) && key !== 'thresholds'),
      );
      if (!doubtful && (!RUNNER_KEYS.has(key) || isViteOnly || isElsewhere)) return [];
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      const used = wordsOf(node)
        .flatMap((word) => definitions.get(word) ?? [])
        .filter((statement) => !selfAndAncestors(node).includes(statement));
      const value = [node, ...used].map((part) => shapeOf(part)).join();
      const comma = /^\s*,/.exec(text.slice(node.end))?.[0].length ?? 0;
      return [
        {
          key: count > 1 ? `${key} (${count})` : key,
          kind: 'runner',
          value,
          doubtful,
          start: node.start,
          end: node.end + comma,
        },
      ];
    });
  },
};

function keyOf(node: Tree): string | undefined {
  if (node.type === 'shorthand_property_identifier') return node.text;
  if (node.type === 'assignment_expression') return field(field(node, 'left'), 'property')?.text;
  const key = node.parent?.type === 'object' ? field(node, 'key', 'name') : undefined;
  return stringOf(key) ?? key?.text;
}

export const conftest: SettingsFormat = {
  async read(path, text) {
    return namedChildren((await parseTree(path, text))?.root).flatMap((node): Setting[] => {
      const key = namesDefinedBy(node)[0] ?? /\bcollect_ignore\w*/.exec(node.text)?.[0].concat(' (extended)') ?? '';
      const isAutomatic = /^@.*autouse\s*=\s*True/.test(node.text);
      const intervenes =
        ((key.startsWith('pytest_') && key !== 'pytest_configure' && key !== 'pytest_addoption') || isAutomatic) &&
        INTERVENES.test(node.text);
      const selects = PYTEST_SELECTION.test(key.split(' ')[0] ?? '') || intervenes;
      const patches = isAutomatic && /setattr|\bpatch\b/.test(node.text);
      const patched = [...node.text.matchAll(PATCHED_NAME)].map(([, name = '']) => name);
      return selects || patches
        ? [{ key, kind: 'hook', value: shapeOf(node), doubtful: !selects, patched, start: node.start, end: node.end }]
        : [];
    });
  },
};

/** A `TestMain` that runs the tests and reports their result is only setup. Any other can override the result. */
export const goTestMain: SettingsFormat = {
  async read(path, text) {
    if (!text.includes('func TestMain(')) return [];
    const main = namedChildren((await parseTree(path, text))?.root).find(
      (node) => field(node, 'name')?.text === 'TestMain',
    );
    const runner = /\((\w+) /.exec(main?.text ?? '')?.[1];
    const body = field(main, 'body');
    if (!main || !body) return [];
    const neverRuns = !wordsOf(body).includes(runner ?? '');
    const overrides = namedChildren(body).some(
      ({ text }) => /Exit\(0\)$|^flag\.Set\("test\.(run|skip)"/.test(text) && !text.includes('\n'),
    );
    return neverRuns || overrides
      ? [{ key: 'TestMain', kind: 'hook', value: shapeOf(main), start: main.start, end: main.end }]
      : [];
  },
};
