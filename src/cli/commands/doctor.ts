import { runChecks } from '../../phases/doctor.ts';
import { EXIT } from '../../system/errors.ts';
import { findProject } from '../../test-runners/projects.ts';
import { printResult } from '../../ui/result.ts';
import { flagsOf } from '../config/flags.ts';
import { resolveSettings } from '../config/settings.ts';
import { type CommandInput, resolveLocation } from '../input.ts';

const MARKS = { ok: 'ok  ', note: 'note', fault: 'FAIL' };

export default async function doctor({ options }: CommandInput): Promise<number> {
  const { cwd, location } = resolveLocation(options);
  const flags = { ...flagsOf(options), project: findProject(location.root, cwd) };
  const { checks, tier } = await runChecks(location, resolveSettings(location.root, flags));
  const ready = checks.every(({ status }) => status !== 'fault');
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.flatMap(({ status, name, detail, fix }) => [
    `${MARKS[status]}  ${name.padEnd(width)}  ${detail}`,
    ...(fix ? [`${' '.repeat(width + 8)}Fix: ${fix}`] : []),
  ]);
  const verdict = ready
    ? 'Ready to run, as far as can be told without calling an agent or running the tests.'
    : 'Not ready: fix what is marked FAIL.';
  printResult(options, { ready, review_tier: tier, checks }, [...lines, '', verdict].join('\n'));
  return ready ? EXIT.done : EXIT.usage;
}
