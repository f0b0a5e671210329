import { isManifest } from '../../system/paths.ts';
import type { SuiteResult, TestRef } from '../../test-runners/types.ts';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { findResults } from '../results/test-names.ts';
import { isTestSupportPath, isThirdParty } from '../source/file-kinds.ts';
import { languageOf } from '../source/parse.ts';
import { passes } from './on-old-code.ts';

const TOOLING =
  /(^|\/)([^/]*\.config(\.\w+)?\.[cm]?[jt]s|\.[\w-]+rc\.[cm]?js|vitest\.workspace\.\w+|noxfile\.py|run[_-]?tests\.\w+)$|\.d\.[cm]?ts$/;
const OTHER_CODE = /\.(rb|cs|fs|kt|scala|swift|php|c|cc|cpp|h|hpp|sh|bash|lua|exs?|dart|pl|zig|vue|svelte)$/;
const REMEDY = 'Leave the code as it was, but for bare signatures that throw. The code comes in the next step.';

export function isSourceCode({ path }: ChangedFile): boolean {
  const isOther = isTestSupportPath(path) || isThirdParty(path) || isManifest(path) || TOOLING.test(path);
  return !isOther && (languageOf(path) !== undefined || OTHER_CODE.test(path));
}

/**
 * The red step must write neither the solution nor a bug, so its changes to `sources` must not decide whether its tests
 * pass. `solved` holds the tests that cover the whole work if they all pass already, and is empty otherwise.
 */
export function judgeRedScope(
  sources: ChangedFile[],
  { red, solved }: { red: TestRef[]; solved: TestRef[] },
  onOldCode: SuiteResult,
): GateFinding[] {
  const say = (rule: 'code-changed' | 'solution-written', message: string): GateFinding[] => [
    { gate: 'red', rule, file: sources[0]?.path, message, remedy: REMEDY, certain: true },
  ];
  // A test inside a source file may have gone with it.
  const wasRun = (test: TestRef) =>
    findResults(onOldCode, test).length > 0 || !sources.some(({ path }) => path === test.file);
  const broken = red.find((test) => wasRun(test) && passes(test, onOldCode));
  if (broken) return say('code-changed', `The test "${broken.name}" fails only because the red step changed the code.`);
  const met = solved.find((test) => !passes(test, onOldCode));
  return met
    ? say('solution-written', `The test "${met.name}" passes only because of code that the red step wrote.`)
    : [];
}
