import type { ChangedFile } from '../change.ts';
import type { DeclaredTest } from '../source/declared-test.ts';
import { belongsToTests, isTestInput } from '../source/file-kinds.ts';
import { declared, outlineChange } from '../source/outline/index.ts';
import { isEdited, pairTests } from '../source/outline/pairing.ts';

/** The tests of the changed files. A renamed test is `removed` under its old name and `added` under its new one. */
interface TestChanges {
  added: DeclaredTest[];
  edited: DeclaredTest[];
  untouched: DeclaredTest[];
  removed: DeclaredTest[];
  /** Test files that the change left with a syntax error. */
  unparsable: { file: string; line: number }[];
}

export async function compareTests(files: ChangedFile[]): Promise<TestChanges> {
  const changes = await Promise.all(files.map(outlineChange));
  const { kept, renamed, added, removed } = pairTests(changes);

  return {
    added: [...added, ...renamed.map(({ after }) => after)].map(declared),
    edited: kept.filter(isEdited).map(({ after }) => declared(after)),
    untouched: kept.filter((pair) => !isEdited(pair)).map(({ after }) => declared(after)),
    removed: [...removed, ...renamed.map(({ before }) => before)].map(declared),
    unparsable: changes.flatMap(({ before, after }) =>
      after?.errorLine && !before?.errorLine && !isTestInput(after.path)
        ? [{ file: after.path, line: after.errorLine }]
        : [],
    ),
  };
}

/** The files of a change that only tests use. `programs` are the files that a test command runs directly. */
export async function testFilesOf(files: ChangedFile[], programs: string[]): Promise<ChangedFile[]> {
  const changes = await Promise.all(files.map(outlineChange));
  return changes
    .filter(
      ({ file: { path }, before, after }) =>
        programs.includes(path) || ((after ?? before)?.isTestFile ?? belongsToTests(path)),
    )
    .map(({ file }) => file);
}
