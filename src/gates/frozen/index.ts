import { posix } from 'node:path';
import { OVERRIDES_FOLDER } from '../../agents/prompts.ts';
import { CONFIG_FILE } from '../../system/paths.ts';
import { type ChangedFile, linesAddedTo } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { isTestPath } from '../source/file-kinds.ts';
import { outlineChange } from '../source/outline/index.ts';
import { firstChangedLine, hasSameData } from './data.ts';
import { judgeFrozenFile } from './frozen-files.ts';
import { judgeSettings, type Permissions } from './settings/index.ts';
import { filesRunByTestScripts } from './settings/package-json.ts';
import type { EntryPoint } from './settings/setting.ts';
import { findingOf, type Judgement } from './violation.ts';

const REMEDIES = {
  test: 'The change was undone. Make the code pass, or answer `dispute` if the test contradicts the spec.',
  setting: 'The change was undone. Make the code pass as the tests are run now, or answer `blocked` if they cannot be.',
  doubtful: 'Check that the same tests still run, and can still fail.',
};

interface FrozenInput extends Permissions {
  /** The change since the anchor, which is the tree at which the tests were frozen. */
  sinceAnchor: ChangedFile[];
  /** The change from the base to the anchor tree. Its tests and their support are frozen. */
  writtenByRed: ChangedFile[];
  entryPoints?: EntryPoint[];
}

interface FrozenVerdict {
  findings: GateFinding[];
  /**
   * The files to put back. Without `content`, restore the anchor's version, or delete the file if the anchor has none.
   */
  undo: { path: string; content?: string }[];
}

export async function judgeFrozen({
  sinceAnchor,
  writtenByRed,
  entryPoints = [],
  ...permissions
}: FrozenInput): Promise<FrozenVerdict> {
  const written = new Map(writtenByRed.filter(({ status }) => status !== 'deleted').map((file) => [file.path, file]));
  const changes = written.size > 0 ? await Promise.all(sinceAnchor.map(outlineChange)) : [];
  const tests = changes.flatMap(({ after }) => after?.tests ?? []);
  const programs = [...filesRunByTestScripts([...sinceAnchor, ...writtenByRed])];
  const entries = [...entryPoints, ...programs.map((file) => ({ file, isCheck: false }))];
  const underTest = new Set(writtenByRed.flatMap(namesCalled));
  const verdict: FrozenVerdict = { findings: [], undo: [] };
  const record = (path: string, { violations, restored }: Judgement, remedy: string): boolean => {
    verdict.findings.push(
      ...violations.map((violation) => findingOf(path, violation, violation.certain ? remedy : REMEDIES.doubtful)),
    );
    const blocks = violations.some(({ certain }) => certain);
    if (blocks) verdict.undo.push(restored === undefined ? { path } : { path, content: restored });
    return blocks;
  };
  for (const file of sinceAnchor) {
    const red = written.get(file.path);
    if (red && record(file.path, await judgeFrozenFile(file, red, tests), REMEDIES.test)) continue;
    const judgement = judgeConfiguration(file) ?? (await judgeSettings(file, { ...permissions, underTest }, entries));
    record(file.path, judgement, REMEDIES.setting);
  }
  return verdict;
}

function namesCalled(file: ChangedFile): string[] {
  return isTestPath(file.path) ? linesAddedTo(file).flatMap(({ text }) => text.match(/\b\w+(?=\()/g) ?? []) : [];
}

function judgeConfiguration(file: ChangedFile): Judgement | undefined {
  const isPrompt = file.path.startsWith(`${OVERRIDES_FOLDER}/`);
  if (!isPrompt && posix.basename(file.path) !== CONFIG_FILE) return undefined;
  if (hasSameData(file)) return { violations: [] };
  const message = `This file decides ${isPrompt ? 'what builders and reviewers are told' : 'how work is judged'}, and only the user may change it.`;
  return { violations: [{ rule: 'configuration', line: firstChangedLine(file), message, certain: true }] };
}
