import { type AppSettings, findTestsReadingAppUrl } from '../build/commands/app-tests.ts';
import type { App, Start } from '../plan/plan.ts';
import { listPipelineRecords } from '../state/runs.ts';
import type { Git } from '../system/git/git.ts';
import type { Location } from '../system/git/locate.ts';
import { listed } from '../system/text.ts';

interface StoredApp {
  app?: { start: Start };
  commands?: { served?: string[] };
}

/**
 * The apps that other runs built, whose scenarios skip themselves unless they are started. Commits name them too, but
 * anyone can write a commit message, so the commands come only from this repository's records. The user's own `start`
 * replaces them, as it does any plan's.
 */
export function readEarlierApps(location: Location, configured?: Start, ownRun?: string): AppSettings {
  const earlierApps = listPipelineRecords(location).flatMap(({ id, data }): App[] => {
    const { app, commands } = data as StoredApp;
    return app && id !== ownRun ? [{ ...(configured ?? app.start), tests: commands?.served ?? [] }] : [];
  });
  return { earlierApps, servesAnyTest: Boolean(configured) || earlierApps.length > 0 };
}

/** Names the scenarios in `tree` that no app will be started for, as in a fresh clone. */
export async function describeSkippedScenarios(
  git: Git,
  tree: string,
  { servesAnyTest, served = [] }: AppSettings,
): Promise<string | undefined> {
  if (servesAnyTest) return undefined;
  const files = (await findTestsReadingAppUrl(git, tree, ['scenario'])).filter((path) => !served.includes(path));
  if (files.length === 0) return undefined;
  return (
    `These scenarios skip themselves, because no earlier run here says how to start their app: ${listed(files)}. ` +
    'To run them, set `start` in angry-ralph.yaml, with its `command` and `url`.'
  );
}
