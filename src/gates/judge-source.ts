import { type ChangedFile, changedFile } from './change.ts';
import { judgeSilencing } from './checks.ts';
import type { GateFinding } from './finding.ts';
import { judgeOlderTests } from './frozen/older-tests.ts';
import { judgeHollow } from './hollow/index.ts';
import { judgeBulk } from './hygiene/bulk.ts';
import { judgeSecrets } from './hygiene/secrets.ts';
import type { DeclaredTest } from './source/declared-test.ts';
import { judgeStubs } from './stubs/index.ts';
import { judgeTampering } from './tampering/index.ts';

interface SourceRules {
  /** The red step writes bare signatures, which would be stubs anywhere else. */
  mayHaveStubs: boolean;
  mayRemove(test: DeclaredTest): boolean;
  /** If set, a test that was only renamed is not reported. */
  mayRename?: boolean;
}

/** Every gate that reads one change and runs nothing. */
export async function judgeSource(
  files: ChangedFile[],
  { mayHaveStubs, ...permissions }: SourceRules,
): Promise<GateFinding[]> {
  return [
    ...judgeSecrets(files),
    ...judgeBulk(files),
    ...(await judgeTampering(files)),
    ...(mayHaveStubs ? [] : await judgeStubs(files)),
    ...(await judgeSilencing(files)),
    ...(await judgeHollow(files)),
    ...(await judgeOlderTests(files, permissions)),
  ];
}

export function judgeNewTestFile(path: string, content: string): Promise<GateFinding[]> {
  return judgeSource([changedFile(path, undefined, content)], { mayHaveStubs: false, mayRemove: () => false });
}
