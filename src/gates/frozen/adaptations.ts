import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { belongsToTests } from '../source/file-kinds.ts';
import { isNewMember, isTableRow } from '../source/outline/additions.ts';
import type { Outline, OutlinedChange } from '../source/outline/index.ts';
import { missingFrom, type Support, shareName } from '../source/outline/support.ts';
import { additionsTo } from '../source/tree/shape.ts';
import { contains, isStatementList, type Tree } from '../source/tree/tree.ts';
import { firstChangedLine, hasSameData, onlyGainsLines, snapshotEntries } from './data.ts';

const DIVERTS = /\b(return|continue|break|exit|skip\w*)\b|\b(mock|spyOn|stub|patch|monkeypatch|setattr)\b|\.mock[A-Z]/i;
const INTERFERES = /\b(exit|skip|mock|doMock|spyOn|stub|method|patch|setattr)\(|\.mock[A-Z]|\w\.\w+ = /;
const REASSIGNS = /^[\w.[\]'"]+\s*[+-]?=[^=]/;

export function adapted(file: string, line: number, message: string): GateFinding {
  const remedy = 'Check that the change follows from the spec, and that the tests prove as much as before.';
  return { gate: 'frozen', rule: 'test-adapted', file, line, message, remedy, certain: false };
}

/** Whether the change only adds rows or statements that cannot affect the existing ones. */
export function onlyGainsCases(before: Tree, after: Tree): boolean {
  const isHarmless = (added: Tree) => {
    if (isTableRow(added) || isNewMember(added)) return true;
    const target = REASSIGNS.test(added.text) ? /^\w+/.exec(added.text)?.[0] : undefined;
    const overwrites = target !== undefined && new RegExp(`\\b${target}\\b`).test(before.text);
    return isStatementList(added.parent) && !DIVERTS.test(added.text) && !overwrites;
  };
  return additionsTo(before, after)?.every(isHarmless) ?? false;
}

/** Changes to older helpers, mocks, fixtures and snapshots: one finding per file. */
export function judgeOlderSupport(changes: OutlinedChange[]): GateFinding[] {
  const current = new Set(changes.flatMap(({ after }) => after?.support.map(({ shape }) => shape) ?? []));
  const moved = new Set(changes.flatMap(({ file }) => (file.status === 'added' ? (file.after ?? []) : [])));
  return changes.flatMap(({ file, before, after }) => {
    if (file.status === 'added' || (file.before !== undefined && moved.has(file.before))) return [];
    if (before && after) return changedCode(before, after, current) ?? [];
    if (!belongsToTests(file.path) || before?.tests.length) return [];
    return changedData(file) ?? [];
  });
}

function changedCode(before: Outline, after: Outline, current: ReadonlySet<string>): GateFinding | undefined {
  const fresh = missingFrom(after.support, before.support);
  const successorOf = (older: Support) =>
    fresh.find(({ names }) => names.some((name) => name && name !== '*' && older.names.includes(name)));
  for (const older of missingFrom(before.support, after.support)) {
    const successor = successorOf(older);
    const isMoved = current.has(older.shape) && !(successor && !successor.imported);
    if (isMoved || (older.isFrame && !/each|for|param/i.test(older.shape)) || (older.imported && !successor)) continue;
    if (!older.imported && fresh.some((piece) => shareName(older, piece) && onlyGainsCases(older.node, piece.node)))
      continue;
    const line = successor ? after.lineAt(successor.node.start) : before.lineAt(older.node.start);
    const what = older.names[0] ? `\`${older.names[0]}\`, which older tests rely on,` : 'The set-up of older tests';
    return adapted(after.path, line, `${what} was ${successor || fresh.length > 0 ? 'changed' : 'removed'}.`);
  }
  const interfering = before.tests.length > 0 ? findInterferingCode(before, after) : undefined;
  return (
    interfering && adapted(after.path, after.lineAt(interfering.start), 'New code may change what older tests prove.')
  );
}

/** Finds new code beside older tests that mocks something, skips, or redefines a name that they use. */
export function findInterferingCode(before: Outline, after: Outline): Tree | undefined {
  const olderNames = new Set(before.tests.map(({ name }) => name));
  const fresh = missingFrom(after.support, before.support);
  const kept = after.support.filter((piece) => !fresh.includes(piece));
  const reaches = (scope?: Tree) =>
    scope && after.tests.some(({ name, node }) => olderNames.has(name) && contains(scope, node));
  return fresh.find(({ node, names, imported, isFrame }) => {
    const redefines = kept.some(
      (older) =>
        !(imported && older.imported?.source.split('.')[0] === imported.source.split('.')[0]) &&
        older.names.some((name) => name && names.includes(name)),
    );
    const runsByItself = !imported && (names.length === 0 || /autouse|^def set_?up/i.test(node.text));
    return !isFrame && reaches(node.parent) && (redefines || (runsByItself && INTERFERES.test(node.text)));
  })?.node;
}

function changedData(file: ChangedFile): GateFinding | undefined {
  const { path, before, after, status } = file;
  if (before?.trim() === '' || hasSameData(file)) return undefined;
  const older = snapshotEntries(path, before);
  const newer = snapshotEntries(path, after);
  const isAddition = older ? [...older].every(([name, text]) => newer?.get(name) === text) : onlyGainsLines(file);
  if (isAddition) return undefined;
  const kind = older ? 'snapshot' : 'fixture or helper';
  return adapted(path, firstChangedLine(file), `An older ${kind} was ${status === 'deleted' ? 'deleted' : 'changed'}.`);
}
