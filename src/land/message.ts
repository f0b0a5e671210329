import { z } from 'zod';
import type { BuildState } from '../build/state.ts';
import { parseTestLabel, testLabel, uniqueRefs } from '../gates/results/test-names.ts';
import type { Waiver } from '../gates/waivers.ts';
import { isLocalUrl } from '../plan/check.ts';
import type { App } from '../plan/plan.ts';
import { validScenarios } from '../reviewers/scenarios.ts';
import { parseJson } from '../system/files.ts';
import type { TestCommand, TestRef } from '../test-runners/types.ts';
import { readTrailers, writeTrailer } from './trailers.ts';

const commandSchema = z.object({ run: z.string(), cwd: z.string().optional(), report: z.string().optional() });

const appSchema = z.object({ command: z.string(), url: z.string().refine(isLocalUrl), tests: z.array(z.string()) });

export interface Trailers {
  run: string;
  section?: string;
  test: readonly TestCommand[];
  setup?: string;
  /** The current one first. */
  apps?: readonly App[];
  reviewers?: readonly string[];
  /** Additional trailers. */
  more?: [key: `Ralph-${string}`, value: string][];
}

/** The evidence travels in the commit, so that it can be replayed from git alone. */
export function writeMessage(
  prose: string,
  { run, section, test, setup, apps = [], reviewers, more = [] }: Trailers,
  state: BuildState,
): string {
  const proved = (asGuard: boolean) =>
    uniqueRefs(state.proofs.flatMap(({ guard, test }) => (guard === asGuard ? test : [])));
  const waived = state.accepted?.waived.map(({ gate, rule, file }) => `${gate}/${rule} ${file ?? '**'}`);
  const scenarios = validScenarios(state.scenarios, state.probes);
  const trailers: [string, string | undefined][] = [
    ['Ralph-Run', run],
    ['Ralph-Section', section],
    ...more,
    ...test.map((command): [string, string] =>
      command.cwd || command.report ? ['Ralph-Test-With', JSON.stringify(command)] : ['Ralph-Test', command.run],
    ),
    ['Ralph-Setup', setup],
    ...apps.toReversed().map((app): [string, string] => ['Ralph-Start', JSON.stringify(app)]),
    ...testTrailers('Ralph-Red-Green', uniqueRefs([...state.red, ...proved(false)])),
    ...testTrailers('Ralph-Guard', proved(true)),
    ...testTrailers(
      'Ralph-Probe',
      state.probes.flatMap(({ tests }) => tests),
    ),
    ...testTrailers(
      'Ralph-Scenario',
      scenarios.flatMap(({ tests }) => tests),
    ),
    ...[...new Set(waived)].map((value): [string, string] => ['Ralph-Waived', value]),
    ['Ralph-Reviewed-By', reviewers?.join(', ')],
  ];
  return `${prose}\n\n${trailers.flatMap(([key, value]) => (value ? writeTrailer(key, value) : [])).join('\n')}\n`;
}

function testTrailers(key: string, tests: readonly TestRef[]): [string, string][] {
  return tests.map((test) => [key, testLabel(test)]);
}

/** The evidence in a commit's trailers. */
export interface Claims {
  section?: string;
  test: TestCommand[];
  setup?: string;
  redGreen: TestRef[];
  guards: TestRef[];
  probes: TestRef[];
  scenarios: TestRef[];
  /** Newest first. */
  apps: App[];
  waivers: Waiver[];
  /** It is a revert or a merge, so its code was written elsewhere. */
  isReplay: boolean;
}

/** Undefined for a commit that carries no evidence. */
export function readClaims(message: string): Claims | undefined {
  const trailers = readTrailers(message);
  if (trailers.size === 0) return undefined;
  const values = (key: string) => [...new Set(trailers.get(`Ralph-${key}`))];
  return {
    section: values('Section').join(', ') || undefined,
    test: [
      ...values('Test').map((run) => ({ run })),
      ...values('Test-With').flatMap((text) => commandSchema.safeParse(parseJson(text)).data ?? []),
    ],
    setup: values('Setup').at(-1),
    isReplay: trailers.has('Ralph-Undoes') || trailers.has('Ralph-Merges'),
    redGreen: values('Red-Green').map(parseTestLabel),
    guards: values('Guard').map(parseTestLabel),
    probes: values('Probe').map(parseTestLabel),
    scenarios: values('Scenario').map(parseTestLabel),
    apps: values('Start')
      .reverse()
      .flatMap((text) => appSchema.safeParse(parseJson(text)).data ?? []),
    waivers: values('Waived').map((text) => ({ rule: text.replace(/ .*/s, ''), paths: [text.replace(/^\S* /, '')] })),
  };
}
