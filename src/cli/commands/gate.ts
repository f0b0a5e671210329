import { join, resolve } from 'node:path';
import { gateChange } from '../../phases/audit/gate.ts';
import { EXIT } from '../../system/errors.ts';
import { annotateGate, describeGate } from '../../ui/audit.ts';
import { printResult } from '../../ui/result.ts';
import { flagsOf } from '../config/flags.ts';
import { resolveSettings } from '../config/settings.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { audit } from '../running/audit.ts';

export default async function gate({ options }: CommandInput): Promise<number> {
  const { location } = resolveLocation(options);
  // In a hook of `git commit --all`, the changes to commit are in a temporary index.
  const hookIndex = options.staged ? process.env.GIT_INDEX_FILE : undefined;
  const report = await audit(location, (progress) =>
    gateChange({
      ...progress,
      location,
      flags: flagsOf(options),
      resolveSettings: (flags) => resolveSettings(location.root, flags),
      base: options.base as string | undefined,
      index: hookIndex ? resolve(location.root, hookIndex) : join(location.gitDir ?? '', 'index'),
      isStaged: options.staged === true,
      isStatic: options.static === true,
    }),
  );
  const { blocking, doubts, waived, ...facts } = report;
  const ok = blocking.length === 0;
  const annotations = options.github || process.env.GITHUB_ACTIONS === 'true' ? annotateGate(report) : [];
  printResult(
    options,
    { ok, ...facts, findings: blocking, doubts, waived },
    [...annotations, describeGate(report, options.staged === true)].join('\n'),
  );
  return ok ? EXIT.done : EXIT.rejected;
}
