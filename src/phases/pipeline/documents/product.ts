import type { Page } from '../../../build/commands/page.ts';
import type { Start } from '../../../plan/plan.ts';
import type { TriedScenario } from '../../../reviewers/scenarios.ts';
import { bullets, fenced } from '../../../system/markdown.ts';
import { plural } from '../../../system/text.ts';
import type { Stored } from '../state.ts';

/** What running the finished work showed, as values for the summary. */
export function describeProduct(source: Stored) {
  const { app } = source.session.data;
  const tests = listScenarios(source).flatMap((scenario) => scenario.cases ?? scenario.tests);
  const note = app ? '. Those that try the running app are skipped unless APP_URL is set' : '';
  return {
    run: app && fenced(describeStartByHand(app.start), 'sh'),
    errors: bullets(pageOf(source)?.errors ?? []),
    scenarios: tests.length > 0 ? `${plural(tests.length, 'test')} that no builder saw${note}` : 'none',
  };
}

export function describeStartByHand({ command, url }: Start): string {
  return `export PORT=3000  # then open ${url}\n${command}`.replaceAll('{port}', '3000');
}

export function pageOf({ session: { data, attachments } }: Stored): Page | undefined {
  return data.app?.page ? attachments.get(data.app.page) : undefined;
}

export function listScenarios({ session: { data, attachments } }: Stored): TriedScenario[] {
  return data.examination?.tried ? attachments.get(data.examination.tried) : [];
}
