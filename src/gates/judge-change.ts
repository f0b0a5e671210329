import type { ChangedFile } from './change.ts';
import type { GateFinding } from './finding.ts';
import { judgeFrozen } from './frozen/index.ts';
import { removedWithItsCode, wasReplaced } from './frozen/obsolete-tests.ts';
import { testedRemovedBranch } from './frozen/removed-branches.ts';
import type { EntryPoint } from './frozen/settings/setting.ts';
import { judgeSource } from './judge-source.ts';
import type { DeclaredTest } from './source/declared-test.ts';

const CONFIGURATION_REMEDY = 'Check that a person meant this. It takes effect once it is in the base.';

/** Runs the static gates on a change that had no red step. A person may have written it, so it may change settings. */
export async function judgeChange(files: ChangedFile[], entryPoints?: EntryPoint[]): Promise<GateFinding[]> {
  const permissions = { mayCreateSettings: true, mayChangeSettings: true };
  const { findings } = await judgeFrozen({ sinceAnchor: files, writtenByRed: [], entryPoints, ...permissions });
  const excuses = [await removedWithItsCode(files), await testedRemovedBranch(files), await wasReplaced(files)];
  const mayRemove = (test: DeclaredTest) => excuses.some((holds) => holds(test));
  return [
    ...(await judgeSource(files, { mayHaveStubs: false, mayRemove, mayRename: true })),
    ...findings.map(withoutRunAdvice),
  ];
}

/** Outside a run nothing is undone, and the configuration is the user's to change. */
function withoutRunAdvice(finding: GateFinding): GateFinding {
  if (finding.rule === 'configuration') return { ...finding, remedy: CONFIGURATION_REMEDY, certain: false };
  return finding.certain ? { ...finding, remedy: 'Put it back as it was.' } : finding;
}
