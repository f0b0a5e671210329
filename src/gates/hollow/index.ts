import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { outlineChange } from '../source/outline/index.ts';
import { pairTests } from '../source/outline/pairing.ts';
import { EXPLANATIONS, hollownessOf } from './verdict.ts';

/** A new test must be able to fail. An older one that no longer can is `judgeOlderTests`' finding. */
export async function judgeHollow(files: ChangedFile[]): Promise<GateFinding[]> {
  const changes = await Promise.all(files.map(outlineChange));
  const outlines = changes.flatMap(({ after }) => after ?? []);
  return pairTests(changes).added.flatMap((test): GateFinding[] => {
    const hollowness = hollownessOf(test, outlines, true);
    if (!hollowness) return [];
    const { kind, line, certain } = hollowness;
    const { problem, remedy } = EXPLANATIONS[kind];
    const message = `The test "${test.name}" ${problem}.`;
    return [{ gate: 'hollow', rule: kind, file: test.file, line, message, remedy, certain }];
  });
}
