import { posix } from 'node:path';
import { isObject } from '../../../system/files.ts';
import type { ChangedFile } from '../../change.ts';
import { parseData } from '../data.ts';
import { isSuspectAlias, RUNNER_KEYS, type Setting, type SettingsFormat, spanOf } from './setting.ts';

const RUNNER_SECTIONS = ['jest', 'mocha', 'ava', 'vitest', 'tap'];
const PLACEHOLDER = /^echo .?Error: no test specified.? && exit 1$/;
const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|node --run)\b([^&|;]*)/g;

export const packageJson: SettingsFormat = {
  read(path, text, older, entries) {
    const manifest = parseData(path, text);
    const formerlyRun = older.flatMap(({ name }) => name ?? []);
    const scripts = [...testScripts(manifest, [...formerlyRun, ...entries])].map(
      ([name, command]): Setting => ({
        name,
        key: `scripts.${name}`,
        kind: 'script',
        value: command.trim().replace(/\s+/g, ' '),
        ...spanOf(text, `"${name}"`, text.indexOf('"scripts"')),
      }),
    );
    return [
      ...scripts,
      ...RUNNER_SECTIONS.flatMap((name) => runnerSettings(sectionOf(manifest, name), text, `${name}.`)),
    ];
  },

  restore(before, after, changes) {
    const older = parseData('.json', before);
    const manifest = parseData('.json', after);
    if (!isObject(manifest)) return undefined;
    for (const change of changes) {
      const [, section = '', key = ''] = /^(\w+)\.(.*)$/.exec((change.before ?? change.after)?.key ?? '') ?? [];
      const values = { ...sectionOf(manifest, section), [key]: sectionOf(older, section)[key] };
      const isEmpty = Object.values(values).every((value) => value === undefined);
      manifest[section] = isEmpty ? undefined : values;
    }
    const indent = /^[ \t]+(?=")/m.exec(after)?.[0] ?? '';
    const ending = /\s*$/.exec(after)?.[0] ?? '';
    const text = JSON.stringify(manifest, null, indent) + ending;
    return after.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
  },
};

/** `jest.config.json`, `.mocharc.yml` and similar files. */
export const runnerData: SettingsFormat = {
  read(_, text) {
    // Mocha allows comments in `.json` too, and an extension does not always tell the format.
    const data = parseData('.jsonc', text) ?? parseData('.yaml', text);
    if (Array.isArray(data)) return runnerSettings({ projects: data }, text, '');
    return isObject(data) ? runnerSettings(data, text, '') : [];
  },
};

function runnerSettings(section: Record<string, unknown>, text: string, prefix: string): Setting[] {
  return Object.entries(section).flatMap(([key, data]): Setting[] => {
    const value = JSON.stringify(data);
    const doubtful = isSuspectAlias(key, value);
    return RUNNER_KEYS.has(key) || doubtful
      ? [{ key: prefix + key, kind: 'runner', value, doubtful, ...spanOf(text, key) }]
      : [];
  });
}

function sectionOf(manifest: unknown, name: string): Record<string, unknown> {
  const section = isObject(manifest) ? manifest[name] : undefined;
  return isObject(section) ? section : {};
}

/** `test`, and every script that running it runs. */
function testScripts(manifest: unknown, others: string[] = []): Map<string, string> {
  const scripts = sectionOf(manifest, 'scripts');
  const reached = new Map<string, string>();
  const visit = (name: string) => {
    const command = scripts[name];
    if (typeof command !== 'string' || reached.has(name) || PLACEHOLDER.test(command)) return;
    reached.set(name, command);
    const words = [...command.matchAll(SCRIPT_CALL)].flatMap(([, rest]) => rest?.split(/[\s"']+/) ?? []);
    const patterns = words.map((word) => word.replace(/^(npm|pnpm|yarn):/, ''));
    const isCalled = (other: string) =>
      patterns.some((word) => word === other || (/.\*+$/.test(word) && other.startsWith(word.replace(/\*+$/, ''))));
    for (const other of [`pre${name}`, `post${name}`, ...Object.keys(scripts).filter(isCalled)]) visit(other);
  };
  for (const name of ['test', ...others]) visit(name);
  return reached;
}

/** The repository's shell scripts that the `test` script of a changed package.json runs. */
export function filesRunByTestScripts(files: ChangedFile[]): Set<string> {
  const manifests = files.filter(({ path }) => posix.basename(path) === 'package.json');
  return new Set(manifests.flatMap(({ path, before, after }) => filesRunBy(path, before ?? after, [])));
}

export function filesRunBy(path: string, manifest: string | undefined, entries: string[]): string[] {
  return [...testScripts(parseData(path, manifest), entries).values()]
    .flatMap((command) => command.match(/[\w./-]+\.(ba)?sh\b/g) ?? [])
    .map((script) => posix.join(posix.dirname(path), script));
}
