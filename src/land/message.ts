import { z } from 'zod';
import type { BuildState } from '../build/state.ts';
import { parseTestLabel, testLabel, uniqueRefs } from '../gates/results/test-names.ts';
import type { Waiver } from '../gates/waivers.ts';
import { isLocalUrl } from '../plan/check.ts';
import type { Start } from '../plan/plan.ts';
import { holdingScenarios } from '../reviewers/scenarios.ts';
import { parseJson } from '../system/files.ts';
import type { TestCommand, TestRef } from '../test-runners/types.ts';

/** commitlint's usual limit is 100. */
const MAX_LINE_LENGTH = 96;
const TRAILER = /^(Ralph-[\w-]+): (.*(?:\n[ \t]+".*)*)/gm;

const commandSchema = z.object({ run: z.string(), cwd: z.string().optional(), report: z.string().optional() });

const appSchema = z.object({ command: z.string(), url: z.string().refine(isLocalUrl), tests: z.array(z.string()) });

export interface Trailers {
  run: string;
  section?: string;
  test: readonly TestCommand[];
  setup?: string;
  start?: Start;
  served?: readonly string[];
  reviewers?: readonly string[];
  /** What else the commit says of itself. */
  more?: [key: `Ralph-${string}`, value: string][];
}

/** The evidence travels in the commit, so that it can be replayed from git alone. */
export function writeMessage(
  prose: string,
  { run, section, test, setup, start, served = [], reviewers, more = [] }: Trailers,
  state: BuildState,
): string {
  const proved = (asGuard: boolean) =>
    uniqueRefs(state.proofs.flatMap(({ guard, test }) => (guard === asGuard ? test : [])));
  const waived = state.accepted?.waived.map(({ gate, rule, file }) => `${gate}/${rule} ${file ?? '**'}`);
  const scenarios = holdingScenarios(state.scenarios, state.probes);
  const tests = [...new Set([...served, ...scenarios.map(({ path }) => path)])];
  const trailers: [string, string | undefined][] = [
    ['Ralph-Run', run],
    ['Ralph-Section', section],
    ...more,
    ...test.map((command): [string, string] =>
      command.cwd || command.report ? ['Ralph-Test-With', JSON.stringify(command)] : ['Ralph-Test', command.run],
    ),
    ['Ralph-Setup', setup],
    ['Ralph-Start', start && tests.length > 0 ? JSON.stringify({ ...start, tests }) : undefined],
    ...uniqueRefs([...state.red, ...proved(false)]).map((ref): [string, string] => ['Ralph-Red-Green', testLabel(ref)]),
    ...proved(true).map((ref): [string, string] => ['Ralph-Guard', testLabel(ref)]),
    ...state.probes.flatMap(({ tests }) => tests).map((ref): [string, string] => ['Ralph-Probe', testLabel(ref)]),
    ...scenarios.flatMap(({ tests }) => tests).map((ref): [string, string] => ['Ralph-Scenario', testLabel(ref)]),
    ...[...new Set(waived)].map((value): [string, string] => ['Ralph-Waived', value]),
    ['Ralph-Reviewed-By', reviewers?.join(', ')],
  ];
  return `${prose}\n\n${trailers.flatMap(([key, value]) => (value ? writeTrailer(key, value) : [])).join('\n')}\n`;
}

/** What a commit says of itself. */
export interface Claims {
  section?: string;
  test: TestCommand[];
  setup?: string;
  redGreen: TestRef[];
  guards: TestRef[];
  probes: TestRef[];
  scenarios: TestRef[];
  /** How to start the app, and the test files that try it. */
  app?: Start & { tests: string[] };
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
    app: appSchema.safeParse(parseJson(values('Start').at(-1) ?? '')).data,
    waivers: values('Waived').map((text) => ({ rule: text.replace(/ .*/s, ''), paths: [text.replace(/^\S* /, '')] })),
  };
}

/** Each key's values, in order. They are found anywhere in the message, so that a squash keeps them. */
export function readTrailers(message: string): Map<string, string[]> {
  const trailers = new Map<string, string[]>();
  for (const [, key = '', raw = ''] of message.matchAll(TRAILER)) {
    const value = raw.startsWith('"')
      ? raw
          .split('\n')
          .map((line) => parseJson(line) ?? '')
          .join('')
      : raw;
    trailers.set(key, [...(trailers.get(key) ?? []), value]);
  }
  return trailers;
}

/** A value that is long, or that could pass for anything but itself, becomes JSON strings, one a line, to be joined. */
function writeTrailer(key: string, value: string): string {
  const plain = `${key}: ${value}`;
  if (plain.length <= MAX_LINE_LENGTH && value === value.trim() && !/^"|[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u.test(value))
    return plain;
  const lines = [`${key}: "`];
  for (const character of value) {
    const escaped = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u.test(character)
      ? unicodeEscape(character)
      : JSON.stringify(character).slice(1, -1);
    if (`${lines.at(-1)}${escaped}"`.length > MAX_LINE_LENGTH) lines.push(' "');
    lines[lines.length - 1] += escaped;
  }
  return lines.map((line) => `${line}"`).join('\n');
}

function unicodeEscape(character: string): string {
  return character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
}
