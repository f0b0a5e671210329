import { isObject } from '../../../system/files.ts';
import { parseData } from '../data.ts';
import { applyEdits, deletion } from '../violation.ts';
import { RUNNER_KEYS, type Setting, type SettingsFormat } from './setting.ts';

const PYTEST =
  /^(tool[.:])?pytest(\.ini_options)?\.(addopts|testpaths|python_(files|classes|functions)|norecursedirs|xfail_strict|strict_xfail|filterwarnings|usefixtures|empty_parameter_set_mark)$|^(tool\.)?coverage[.:]report\.fail_under$/;
const CARGO =
  /^(package\.autotests|(lib|bin|test)(\[.*\])?\.(test|doctest|harness)|test\[.*\]\.required-features|workspace\.default-members|profile\.(test|dev)\.(debug-assertions|overflow-checks)|target\..*\.runner|profile\..*\.default-filter)$/;
const COMMAND = /^testenv(:.*)?\.(commands|ignore_(errors|outcome))$|^tool\..*\.(scripts|tasks)\.test$/;
const NPM = /^(script-shell|node-options)$/;
/** Options that change what pytest prints, not what it runs or how it judges. */
const COSMETIC =
  /^(-[vqsl]+|-r\w+|--(verbose|quiet|showlocals|tb|color|durations|strict-\w+|import-mode|cov|cov-report|cov-branch|junit-?xml)(=.*)?)$/;

interface Entry {
  section: string;
  name: string;
  text: string;
  start: number;
  end: number;
}

/** TOML and INI files, entry by entry, so that one entry can be put back and the rest left as it is written. */
export const sectioned: SettingsFormat = {
  read(path, text) {
    return entriesIn(path, text).flatMap(({ section, name, text: entry, start, end }) =>
      valuesIn(path, name, entry).flatMap(([inner, data]): Setting[] => {
        const key = section ? `${section}.${inner}` : inner;
        const isBun = path.endsWith('bunfig.toml') && section === 'test' && RUNNER_KEYS.has(inner);
        if (!isBun && ![PYTEST, CARGO, COMMAND, NPM].some((keys) => keys.test(key))) return [];
        const words = [data]
          .flat()
          .flatMap((item) => (typeof item === 'string' ? item.split(/\s+/) : JSON.stringify(item)));
        const value = words.filter((word) => word && !(inner.endsWith('addopts') && COSMETIC.test(word))).join(' ');
        return value || !inner.endsWith('addopts')
          ? [{ key, kind: COMMAND.test(key) ? 'script' : 'runner', value, start, end }]
          : [];
      }),
    );
  },

  restore(before, after, changes) {
    const edits = changes.map(({ before: older, after: newer }) => {
      if (!older) return deletion(after, newer ?? { start: 0, end: 0 });
      const text = before.slice(older.start, older.end);
      if (newer) return { start: newer.start, end: newer.end, text };
      const headers = before.slice(0, older.start).match(/^\[.*\]/gm);
      const header = headers?.at(-1) ?? '';
      const at = after.indexOf(header);
      if (at === -1) return { start: after.length, end: after.length, text: `\n${header}\n${text}\n` };
      const start = at + header.length;
      const cosmetic = /^addopts\b.*/m.exec(after.slice(start));
      if (cosmetic && text.startsWith('addopts'))
        return { start: start + cosmetic.index, end: start + cosmetic.index + cosmetic[0].length, text };
      return { start, end: start, text: header ? `\n${text}` : `${text}\n` };
    });
    return applyEdits(after, edits);
  },
};

function entriesIn(path: string, text: string): Entry[] {
  const entries: Entry[] = [];
  const isToml = path.endsWith('.toml');
  let section = '';
  let open: Entry | undefined;
  for (const { 0: line, index } of text.matchAll(/^.*\S.*$/gm)) {
    if (open && (isToml ? parseData(path, open.text) === undefined : /^\s/.test(line))) {
      open.end = index + line.length;
      open.text = text.slice(open.start, open.end);
      continue;
    }
    if (/^\s*[#;]/.test(line)) continue;
    const header = /^\s*\[(\[)?([^\]]+)\]/.exec(line);
    const name = header ? undefined : /^\s*([^=:]+?)\s*[=:]/.exec(line)?.[1];
    if (header)
      section = `${header[2]?.replace(/["'\s]/g, '')}${header[1] ? `[${targetName(text.slice(index))}]` : ''}`;
    open = name ? { section, name, text: line, start: index, end: index + line.length } : undefined;
    if (open) entries.push(open);
  }
  return entries;
}

/** Cargo's `[[test]]` tables differ by their name. */
function targetName(table: string): string {
  return /^name\s*=\s*["'](.*?)["']/m.exec(table)?.[1] ?? '';
}

function valuesIn(path: string, name: string, entry: string): [string, unknown][] {
  if (!path.endsWith('.toml')) return [[name, entry.replace(/^[^=:]*[=:]/, '').replace(/^\s*[#;].*/gm, '')]];
  const flatten = (prefix: string, value: unknown): [string, unknown][] =>
    isObject(value)
      ? Object.entries(value).flatMap(([key, inner]) => flatten(prefix ? `${prefix}.${key}` : key, inner))
      : [[prefix, value]];
  return flatten('', parseData(path, entry) ?? {});
}
