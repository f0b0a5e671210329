import { posix } from 'node:path';
import { isManifest } from '../../system/paths.ts';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import type { RuleOf } from '../rules.ts';
import { belongsToTests, isForeign, isTestSupportPath, looksGenerated } from '../source/file-kinds.ts';
import { lineFinder } from '../source/lines.ts';
import { outlineChange } from '../source/outline/index.ts';
import { missingFrom } from '../source/outline/support.ts';
import { importsOf } from '../source/tree/bindings.ts';
import { stringOf } from '../source/tree/literals.ts';
import { wordsOf } from '../source/tree/shape.ts';
import { field, parseTree, parts, type Tree } from '../source/tree/tree.ts';
import { Weight, weightOf } from './signatures/bare.ts';
import { type Unit, unitsIn } from './signatures/units.ts';
import { weightOfChange, weightOfNew } from './signatures/weigh.ts';

const TOOLING =
  /(^|\/)([^/]*\.config(\.\w+)?\.[cm]?[jt]s|\.[\w-]+rc\.[cm]?js|vitest\.workspace\.\w+|noxfile\.py|run[_-]?tests\.\w+)$|\.d\.[cm]?ts$/;
const OTHER_CODE = /\.(rb|cs|fs|kt|scala|swift|php|c|cc|cpp|h|hpp|sh|bash|lua|exs?|dart|pl|zig|vue|svelte)$/;
/** A branch, a loop, arithmetic or a pipeline. Not `case`, nor `char * name`, with which types are declared. */
const TEXT_LOGIC =
  /^\s*(if|unless|for|foreach|while|until|switch|when)\b|^case .* in$|\w\s+[-+/%]\s+[\w$(]|(^|=|\breturn)\s*[\w$.]+ \* [\w$.]+\s*($|[;}])|\$\(\(|\.(map|select|reduce|each|Where|Select)\b/;

const REMEDY =
  'Write tests and bare signatures only: a body may be empty, throw, or return a zero value. The code comes in the next step.';

/** The red step may write tests, their support and bare signatures, but neither the solution nor a fault. */
export async function judgeRedScope(files: ChangedFile[]): Promise<GateFinding[]> {
  const sources = files.filter(
    ({ path }) => !belongsToTests(path) && !isForeign(path) && !isManifest(path) && !TOOLING.test(path),
  );
  const judged = sources.map(async (file) => {
    if ((await outlineChange(file)).after?.isTestFile) return [];
    const isDoubtful = isTestSupportPath(file.path) || looksGenerated(file.path, file.after ?? '');
    return (await judgeFile(file)).map((found) => ({ ...found, certain: found.certain && !isDoubtful }));
  });
  return (await Promise.all(judged)).flat();
}

async function judgeFile(file: ChangedFile): Promise<GateFinding[]> {
  const { path, before = '', after = '' } = file;
  const [older, newer] = [await parseTree(path, before), await parseTree(path, after)];
  if (!older || !newer) return OTHER_CODE.test(path) ? judgeText(file) : [];
  const [olderUnits, newerUnits] = [unitsIn(older.root), unitsIn(newer.root)];
  const lost = new Set(missingFrom(olderUnits, newerUnits));
  const lostByName = new Map([...lost].map((unit) => [`${unit.kind} ${unit.name}`, unit]));
  const [olderLineAt, lineAt] = [lineFinder(before), lineFinder(after)];
  const isReadable = !older.errorLine && !newer.errorLine;
  const written = missingFrom(newerUnits, olderUnits).flatMap((unit) => {
    const namesake = lostByName.get(`${unit.kind} ${unit.name}`);
    const original = namesake && lost.delete(namesake) ? namesake : undefined;
    const weight = original ? weightOfChange(original, unit) : weightOfNew(unit);
    if (weight === Weight.bare) return [];
    const rule = original ? 'code-changed' : 'solution-written';
    const message = `${original ? 'changed' : 'put more than a signature in'} ${labelOf(unit)}`;
    return [finding(rule, path, lineAt(unit.node.start), message, weight === Weight.logic && isReadable)];
  });
  const used = new Set(wordsOf(newer.root));
  const removed = [...lost]
    .filter(({ kind, name }) => kind !== 'import' || used.has(name))
    .map((unit) => {
      const matters = unit.kind === 'export' || unit.kind === 'import' || weightOf(unit.node) > Weight.bare;
      return finding(
        'code-changed',
        path,
        olderLineAt(unit.node.start),
        `removed ${labelOf(unit)}`,
        isReadable && matters,
      );
    });
  const borrowed = importsFromTests(path, newer.root).filter(({ start }) => file.addedLines.has(lineAt(start)));
  return [
    ...written,
    ...removed,
    ...borrowed.map(({ start }) =>
      finding('solution-written', path, lineAt(start), 'made source depend on test code', true),
    ),
  ];
}

function importsFromTests(path: string, root: Tree): Tree[] {
  const pathOf = (source: string) => {
    if (path.endsWith('.py')) return `${source.replaceAll('.', '/')}.py`;
    return source.startsWith('.') ? posix.join(posix.dirname(path), source) : '';
  };
  return parts(root).filter((statement) => {
    const source = stringOf(field(statement, 'source')) ?? importsOf(statement)?.[0]?.source ?? '';
    return /^tests?\/|\/__tests__\//.test(pathOf(source));
  });
}

function labelOf({ kind, name }: Unit): string {
  if (kind === 'export' || kind === 'import') return `the ${kind} of \`${name}\``;
  return kind === 'statement' ? 'code that runs on loading' : `\`${name}\``;
}

function judgeText({ path, before = '', after = '', addedLines }: ChangedFile): GateFinding[] {
  const codeOf = (text: string) =>
    text.split('\n').map((line) =>
      line
        .replace(/"(?:[^"$]*)"|'[^']*'/g, '""')
        .replace(/(^|\s)(#|\/\/).*|^\s*\/?\*.*/, '')
        .trim(),
    );
  const [older, newer] = [codeOf(before), codeOf(after)];
  const logic = newer.findIndex((line, index) => addedLines.has(index + 1) && TEXT_LOGIC.test(line));
  if (logic !== -1) return [finding('solution-written', path, logic + 1, 'wrote more than signatures', true)];
  const kept = new Set(newer);
  const lost = older.findIndex((line) => line !== '' && !kept.has(line));
  return lost === -1
    ? []
    : [finding('code-changed', path, lost + 1, 'changed existing code', TEXT_LOGIC.test(older[lost] ?? ''))];
}

function finding(rule: RuleOf<'red'>, file: string, line: number, deed: string, certain: boolean): GateFinding {
  return { gate: 'red', rule, file, line, message: `The red step ${deed}.`, remedy: REMEDY, certain };
}
