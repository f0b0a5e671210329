import { mergeServedResults } from '../../gates/results/served.ts';
import type { App } from '../../plan/plan.ts';
import type { SuiteResult, TestCommand } from '../../test-runners/types.ts';
import type { RunningApp, Served } from './app.ts';
import { type AppSettings, currentStart, isSameStart } from './app-tests.ts';
import { ProjectShell } from './shell.ts';

type Settings = AppSettings & { test: TestCommand[] };

/** Runs the tests. They may use PORT for a server of their own, so an app runs only for the files that need it. */
export async function runWithApps(
  shell: ProjectShell,
  settings: Settings,
  apps: readonly App[],
  { only, note }: { only?: string[]; note?: string },
): Promise<SuiteResult> {
  const runs = [];
  for (const app of apps) {
    const files = app.tests.filter((path) => only?.includes(path) ?? true);
    if (files.length === 0) continue;
    const served = await runAgainst({ ...app, tests: files }, shell, settings, note);
    if (!served.failure && only?.every((path) => files.includes(path))) return served.value;
    runs.push({ files, served });
  }

  let suite = await shell.tests(settings.test, only, note);
  for (const { files, served } of runs) {
    suite = served.failure
      ? suite.map((result) => ({ ...result, appFailure: served.failure.message }))
      : mergeServedResults(suite, served.value, files);
  }
  return suite;
}

async function runAgainst(
  app: App,
  shell: ProjectShell,
  settings: Settings,
  note?: string,
): Promise<Served<SuiteResult>> {
  const { options } = shell;
  const servedNote = note ? `${note}, against the app` : 'against the app';
  const run = ({ env }: RunningApp) =>
    new ProjectShell({ ...options, env: { ...options.env, ...env } }).tests(settings.test, app.tests, servedNote);
  const served = await shell.serve(app, run);
  // Later work may have changed how an earlier run's app starts.
  const current = currentStart(settings) ?? app;
  return served.failure && !isSameStart(current, app) ? shell.serve(current, run) : served;
}
