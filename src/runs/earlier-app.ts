import { readLog } from '../land/history.ts';
import { readClaims } from '../land/message.ts';
import type { App, Start } from '../plan/plan.ts';
import { listArchivedRuns, listRuns } from '../state/runs.ts';
import type { Git } from '../system/git/git.ts';
import type { Location } from '../system/git/locate.ts';
import { listed } from '../system/text.ts';

/** The app that earlier runs built. Their scenarios skip themselves unless it is started for them. */
export interface EarlierApp {
  app: App;
  /** Anyone can write a commit message, so its command is run only if a run in this repository has run it before. */
  isTrusted: boolean;
}

/** Reads it from the newest commit that names one. Null if none does, or if its scenarios are gone. */
export async function findEarlierApp(location: Location, git: Git, tip: string | null): Promise<EarlierApp | null> {
  if (!tip) return null;
  const [newest] = await readLog(git, ['--max-count=1', '--fixed-strings', '--grep=Ralph-Start: ', tip]);
  const app = newest && readClaims(newest.message)?.app;
  if (!app) return null;
  const files = new Set(await git.listFiles(tip));
  const tests = app.tests.filter((path) => files.has(path));
  if (tests.length === 0) return null;
  const isTrusted = [...listRuns(location), ...listArchivedRuns(location)].some(({ record }) => {
    const start = (record.data as { app?: { start: Start } }).app?.start;
    return start?.command === app.command && start.url === app.url;
  });
  return { app: { ...app, tests }, isTrusted };
}

/** How to run the earlier scenarios. Undefined if the plan starts another app, which they would fail against. */
export function chooseApp(earlier?: EarlierApp | null, configured?: Start, planned?: Start): App | undefined {
  if (!earlier) return undefined;
  const { app, isTrusted } = earlier;
  if (configured) return { ...configured, tests: app.tests };
  if (planned) return isSameApp(planned, app) ? { ...planned, tests: app.tests } : undefined;
  return isTrusted ? app : undefined;
}

export function describeSkippedScenarios({ app }: EarlierApp): string {
  return (
    `These scenarios skip themselves, because their app is not started: ${listed(app.tests)}. ` +
    'To run them, set `start` in angry-ralph.yaml.'
  );
}

function isSameApp(one: Start, other: Start): boolean {
  const pathOf = ({ url }: Start) => url.replace(/^\w+:\/\/[^/]*\/?/, '');
  return one.command === other.command && pathOf(one) === pathOf(other);
}
