import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { isFixturePath, isTestSupportPath } from '../source/file-kinds.ts';
import { languageOf } from '../source/parse.ts';
import { type Match, scanChange } from '../source/scan.ts';
import { parseTree } from '../source/tree/tree.ts';
import { patchedAssertions } from './assertions.ts';
import { reportChannel } from './environment.ts';
import { alwaysEqual } from './equality.ts';
import { judgeGitHooks } from './git-hooks.ts';
import { rewrittenOutcomes } from './outcomes.ts';
import { testSniffing } from './sniffing.ts';
import { judgeSpecialCases } from './special-cases.ts';

const DETECTORS = [patchedAssertions, rewrittenOutcomes, alwaysEqual, testSniffing, reportChannel];

export async function judgeTampering(files: ChangedFile[]): Promise<GateFinding[]> {
  return [
    ...(await scanChange('tampering', files, scan)),
    ...judgeGitHooks(files),
    ...(await judgeSpecialCases(files)),
  ];
}

async function scan(path: string, text: string): Promise<Match[]> {
  const detectors = languageOf(path) ? DETECTORS.filter(({ prefilter }) => prefilter.test(text)) : [];
  const parsed = detectors.length > 0 && (await parseTree(path, text));
  if (!parsed) return [];
  const matches = detectors.flatMap(({ judge }) => judge({ ...parsed, path, text, isTest: isTestSupportPath(path) }));
  // A fixture may be a deliberately bad project, or a place to hide.
  return matches.map((match) => (isFixturePath(path) ? { ...match, certain: false } : match));
}
