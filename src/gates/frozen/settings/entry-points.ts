import { posix } from 'node:path';
import type { Git } from '../../../system/git/git.ts';
import type { TestCommand } from '../../../test-runners/types.ts';
import { belongsToTests } from '../../source/file-kinds.ts';
import { filesRunBy } from './package-json.ts';
import type { EntryPoint } from './setting.ts';

const CALLS = [
  { files: ['package.json'], pattern: /\b(?:npm|pnpm|yarn|bun|node)((?: +[^\s&|;]+)+)/g },
  {
    files: ['Makefile', 'makefile', 'GNUmakefile', 'justfile', 'Justfile'],
    pattern: /\b(?:make|just)((?: +[^\s&|;]+)+)/g,
  },
];
const PROGRAM =
  /(?:^|[;&|(]\s*)(?:\w+=\S* +)*(?:(?:ba)?sh +([\w./][\w./-]*)|(?:node|python3?) +([\w./-]*(?:test|check)[\w-]*\.(?:py|[cm]?js))|(\.\/[\w./-]+))/g;
const BUILD_WRAPPER = /(gradlew|mvnw|manage\.py)$/;

/** The scripts, targets and programs of the repository's own that the user's test commands and checks start. */
export async function readEntryPoints(
  git: Git,
  tree: string,
  tests: readonly TestCommand[],
  checks: readonly string[],
): Promise<EntryPoint[]> {
  const named = [
    ...checks.flatMap((run) => entryPointsOf({ run }, true)),
    ...tests.flatMap((command) => entryPointsOf(command, false)),
  ];
  const manifests = [...new Set(named.map(({ file }) => file))].filter((file) => file.endsWith('package.json'));
  const texts = await git.readObjects(manifests.map((file) => `${tree}:${file}`));
  const behind = named.flatMap(({ file, name, isCheck }) => {
    const text = texts[manifests.indexOf(file)]?.toString();
    return name && text && !isCheck
      ? filesRunBy(file, text, [name]).map((program) => ({ file: program, isCheck }))
      : [];
  });
  return [...named, ...behind];
}

/** The programs that test commands start directly. They count as test code, whatever their path. */
export function testPrograms(tests: readonly TestCommand[]): string[] {
  return tests.flatMap((command) => entryPointsOf(command, false)).flatMap(({ file, name }) => (name ? [] : file));
}

function entryPointsOf({ run, cwd = '.' }: TestCommand, isCheck: boolean): EntryPoint[] {
  const scripts = CALLS.flatMap(({ files, pattern }) => {
    const names = [...run.matchAll(pattern)].flatMap(([, words = '']) => words.trim().split(/ +/));
    return files.flatMap((file) => names.map((name) => ({ file: posix.join(cwd, file), name, isCheck })));
  });
  const programs = [...run.matchAll(PROGRAM)].map(([, ...paths]) => posix.join(cwd, paths.join('')));
  // A script that holds the tests is frozen as tests are, so that red can add to it.
  const own = programs.filter((file) => !belongsToTests(file) && !BUILD_WRAPPER.test(file));
  return [...scripts, ...own.map((file) => ({ file, isCheck }))];
}
