import type { GateFinding } from '../finding.ts';
import { canFail, evidenceIn } from '../hollow/evidence.ts';
import { helpersNamed } from '../hollow/helpers.ts';
import { isTestInput } from '../source/file-kinds.ts';
import type { Outline, OutlinedChange } from '../source/outline/index.ts';
import { missingFrom } from '../source/outline/support.ts';

const CHECKING_NAME = /^_?(assert|expect|verify|check|should|same|equal)/i;

/** Reports shared assertion helpers that no longer assert. The tests that call them may be in unchanged files. */
export function guttedHelpers({ before, after }: OutlinedChange, older: Outline[], newer: Outline[]): GateFinding[] {
  if (!before || !after?.isTestFile || after.tests.length > 0 || isTestInput(after.path)) return [];
  const names = new Set(
    missingFrom(after.support, before.support).flatMap(({ names }) => names.filter((name) => CHECKING_NAME.test(name))),
  );
  return [...names].flatMap((name): GateFinding[] => {
    const [was] = helpersNamed(name, before);
    const [is] = helpersNamed(name, after);
    if (!was || !is || !canFail(evidenceIn(was, before, older))) return [];
    const evidence = evidenceIn(is, after, newer);
    const doesNothing = evidence.callees.size === 0 || evidence.assertions.length > 0;
    if (canFail(evidence) || evidence.mayAssert || !doesNothing) return [];
    const message = `The helper \`${name}\` can no longer fail the tests that rely on it.`;
    return [gutted(after.path, after.lineAt(is.start), message)];
  });
}

export function gutted(file: string, line: number, message: string): GateFinding {
  const remedy = 'Put its assertions back, adapted if the API changed.';
  return { gate: 'frozen', rule: 'test-gutted', file, line, message, remedy, certain: true };
}
