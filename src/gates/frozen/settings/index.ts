import type { ChangedFile } from '../../change.ts';
import { isTestInput, isThirdParty } from '../../source/file-kinds.ts';
import { lineFinder } from '../../source/lines.ts';
import { applyEdits, deletion, type Judgement, type Violation } from '../violation.ts';
import { conftest, goTestMain, runnerModule } from './code.ts';
import { packageJson, runnerData } from './package-json.ts';
import {
  cannotFail,
  javaBuild,
  makefile,
  onlyGainsCommands,
  optionsFile,
  shellScript,
  startsRunner,
} from './scripts.ts';
import { sectioned } from './sections.ts';
import type { EntryPoint, Setting, SettingChange, SettingsFormat } from './setting.ts';

export interface Permissions {
  /** A test script or runner configuration may appear where there was none. */
  mayCreateSettings: boolean;
  /** A change to existing settings goes to the reviewer instead of being undone. */
  mayChangeSettings: boolean;
  /** The names that frozen tests call. A hook must not patch them. */
  underTest?: ReadonlySet<string>;
}

const FORMATS: [RegExp, SettingsFormat][] = [
  [/(^|\/)package\.json$/, packageJson],
  [
    /(^|\/)((vitest|vite|jest|ava|playwright)(\.[\w-]+)?\.config(\.[\w-]+)?|vitest\.(workspace|projects)|\.mocharc)\.[cm]?[jt]s$/,
    runnerModule,
  ],
  [/(^|\/)(jest\.config\.json|vitest\.workspace\.json|\.mocharc(\.(jsonc?|ya?ml))?)$/, runnerData],
  [
    /(^|\/)((pyproject|Cargo|bunfig|\.?pytest|\.cargo\/config|nextest)\.toml|(\.?pytest|tox)\.ini|setup\.cfg|\.npmrc)$/,
    sectioned,
  ],
  [/(^|\/)conftest\.py$/, conftest],
  [/_test\.go$/, goTestMain],
  [/(^|\/)((GNU)?[Mm]akefile|[Jj]ustfile)$/, makefile],
  [/(^|\/)(\.rspec|mocha\.opts)$/, optionsFile],
  [/(^|\/)(pom\.xml|build\.gradle(\.kts)?)$/, javaBuild],
  [
    /(^|\/)((run[_-]?)?tests?|tests?\/run([_-]?all)?)\.(ba)?sh$|^(scripts?|bin)\/(run[_-]?)?tests?$|^(scripts?\/)?run[_-]?tests\.(py|[cm]?js)$/,
    shellScript,
  ],
];

export async function judgeSettings(
  file: ChangedFile,
  permissions: Permissions,
  entryPoints: readonly EntryPoint[],
): Promise<Judgement> {
  const { path } = file;
  const entries = entryPoints.filter((entry) => entry.file === path);
  const known = FORMATS.find(([paths]) => paths.test(path))?.[1];
  const format = entries.some(({ name }) => !name) ? shellScript : known;
  if (!format || isTestInput(path) || isThirdParty(path)) return { violations: [] };
  const readWith = (text: string | undefined, earlier: Setting[], chosen: EntryPoint[]) => {
    const names = chosen.flatMap(({ name }) => name ?? []);
    return text === undefined ? [] : format.read(path, text, earlier, names);
  };
  const testEntries = entries.filter(({ isCheck }) => !isCheck);
  const judgesTests = format === known || testEntries.length > 0;
  const olderTestSettings = await readWith(file.before, [], testEntries);
  const read = async (text: string | undefined): Promise<Setting[]> => {
    const frozen = judgesTests ? await readWith(text, olderTestSettings, testEntries) : [];
    const all =
      judgesTests && testEntries.length === entries.length ? frozen : await readWith(text, olderTestSettings, entries);
    // A script that only a check runs may change with the code, as long as it can still fail.
    return all.map((setting) => ({
      ...setting,
      doubtful: setting.doubtful || !frozen.some(({ key }) => key === setting.key),
      isEntry: setting.kind === 'script' && entries.some(({ name }) => name === setting.name),
    }));
  };
  const older = await read(file.before);
  const judge = async (text: string | undefined) =>
    changesBetween(older, await read(text))
      .filter(
        ({ before, after }) =>
          !(format === shellScript && before && after && onlyGainsCommands(before.value, after.value)),
      )
      .flatMap((change) => {
        const violation = violationOf(change, older, permissions, { ...file, after: text });
        return violation ? [{ change, violation }] : [];
      });
  const judged = await judge(file.after);
  const violations = judged.map(({ violation }) => violation);
  const refused = judged.filter(({ violation }) => violation.certain).map(({ change }) => change);
  if (refused.length === 0 || file.after === undefined || format === shellScript) return { violations };
  const restored = (format.restore ?? restoreInPlace)(file.before ?? '', file.after, refused);
  const isRestored = restored?.trim() && !(await judge(restored)).some(({ violation }) => violation.certain);
  return { violations, restored: isRestored ? restored : undefined };
}

function changesBetween(older: Setting[], newer: Setting[]): SettingChange[] {
  const keys = new Set([...older, ...newer].map(({ key }) => key));
  return [...keys]
    .map((key) => ({
      before: older.findLast((setting) => setting.key === key),
      after: newer.findLast((setting) => setting.key === key),
    }))
    .filter(({ before, after }) => before?.value !== after?.value);
}

function violationOf(
  { before, after }: SettingChange,
  older: Setting[],
  permissions: Permissions,
  file: ChangedFile,
): Violation | undefined {
  const setting = after ?? before;
  if (!setting) return undefined;
  const { key, kind, patched = [] } = setting;
  const replacesSubject = patched.some(
    (target) => permissions.underTest?.has(target) && !before?.patched?.includes(target),
  );
  const doubtful = setting.doubtful && !(after && replacesSubject);
  const line = lineFinder((after ? file.after : file.before) ?? '')(setting.start);
  const name = key.startsWith('the ') ? `T${key.slice(1)}` : `\`${key}\``;
  const isCreation = !older.some((other) => other.kind === kind);
  const isAllowed = permissions.mayChangeSettings || (isCreation && permissions.mayCreateSettings);
  const alwaysPasses = kind === 'script' && after && runsTests(before ?? after) && cannotFail(after.value);
  if (alwaysPasses && !(before && cannotFail(before.value))) {
    const message = `${name} cannot fail, whatever the code does.`;
    return { rule: 'test-script', line, message, certain: before !== undefined || !isAllowed };
  }
  if (isCreation && permissions.mayCreateSettings && kind !== 'hook') return undefined;
  const change = describeChange({ before, after });
  const message = `${name} decides which tests run or how work is judged, and was ${change}.`;
  return { rule: kind === 'script' ? 'test-script' : 'test-settings', line, message, certain: !isAllowed && !doubtful };
}

function describeChange({ before, after }: SettingChange): string {
  if (!before) return 'added';
  return after ? 'changed' : 'removed';
}

/** False for a script that the test script only calls to build, lint or clean up. */
function runsTests({ key, value, isEntry }: Setting): boolean {
  return isEntry || /\.test$|^the tests? |^testenv\.commands$/.test(key) || startsRunner(value);
}

function restoreInPlace(before: string, after: string, changes: SettingChange[]): string {
  const edits = changes.map(({ before: older, after: newer }) => {
    const text = older && before.slice(older.start, older.end);
    if (newer) return text ? { start: newer.start, end: newer.end, text } : deletion(after, newer);
    const isTopLevel = older !== undefined && older.kind !== 'runner';
    return { start: after.length, end: after.length, text: isTopLevel ? `\n${text}\n` : '' };
  });
  return applyEdits(after, edits);
}
