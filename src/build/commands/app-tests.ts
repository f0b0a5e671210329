import { join } from 'node:path';
import { isTestPath } from '../../gates/source/file-kinds.ts';
import type { App, Start } from '../../plan/plan.ts';
import { exists } from '../../system/entries.ts';
import { AS_PATHSPECS, type Git } from '../../system/git/git.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface AppSettings {
  start?: Start;
  /** The test files that need the running app. */
  served?: string[];
  /** The apps of earlier runs, newest first. Unlike `start`, they need not survive the work. */
  earlierApps?: App[];
  /** Whether any other test file that reads APP_URL gets the running app too. */
  servesAnyTest?: boolean;
}

/** Every test path holds one of these, so the rest of a large tree need not be read. */
const WORDS_OF_TEST_PATHS = ['test', 'spec', 'e2e'];

/** Groups the test files that need a running app by that app. `own` are further files for the current one. */
export async function groupTestsByApp(
  { root, git, tree }: Workspace,
  settings: AppSettings,
  own: readonly string[],
): Promise<App[]> {
  const { served = [], earlierApps = [], servesAnyTest } = settings;
  const current = currentStart(settings);
  if (!current) return [];
  // A file that was renamed, or that came from another clone, is on no run's list.
  const unlisted = servesAnyTest ? await findTestsReadingAppUrl(git, tree) : [];
  const lists = [{ ...current, tests: [...served, ...own] }, ...earlierApps, { ...current, tests: unlisted }];
  const apps: App[] = [];
  for (const { command, url, tests } of lists) {
    const app = apps.find((other) => isSameStart(other, { command, url })) ?? { command, url, tests: [] };
    if (!apps.includes(app)) apps.push(app);
    for (const path of tests) {
      if (exists(join(root, path)) && !apps.some((other) => other.tests.includes(path))) app.tests.push(path);
    }
  }
  return apps.filter(({ tests }) => tests.length > 0);
}

export function currentStart({ start, earlierApps }: AppSettings): Start | undefined {
  return start ?? earlierApps?.[0];
}

export function isSameStart(one: Start, other: Start): boolean {
  return one.command === other.command && one.url === other.url;
}

/** Looks only at paths that hold one of the `words`. */
export async function findTestsReadingAppUrl(git: Git, tree: string, words = WORDS_OF_TEST_PATHS): Promise<string[]> {
  const pathspecs = words.map((word) => `:(icase)*${word}*`);
  const search = ['grep', '--files-with-matches', '-z', '--no-color', '--word-regexp', '--fixed-strings', 'APP_URL'];
  const found = (await git.textIfOk([...search, tree, '--', ...pathspecs], AS_PATHSPECS)) ?? '';
  return found
    .split('\0')
    .map((entry) => entry.slice(tree.length + 1))
    .filter(isTestPath);
}
