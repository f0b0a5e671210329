import { pathToFileURL } from 'node:url';
import { packagePath } from '../system/package.ts';

/** Inherited from a test run around ours, these make a runner do nothing, or rewrite snapshots. */
const UNWANTED = /^(NODE_TEST_CONTEXT|ANGRY_RALPH_(TEST_RUN|NARROWED)|UPDATE_SNAPSHOTS?|PYTEST_CURRENT_TEST)$/;

/** An environment in which runners run once, for real, and write no snapshots. */
export function gateEnvironment(base: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(base).filter(([name]) => !UNWANTED.test(name))),
    CI: 'true',
    TURBO_FORCE: 'true',
    TURBO_ENV_MODE: 'loose',
    NX_SKIP_NX_CACHE: 'true',
    INSTA_UPDATE: 'no',
  };
}

/** Adds the hooks in `runtime/`, which take themselves out again before any test runs. */
export function withHooks(base: NodeJS.ProcessEnv, run: { reports: string; only?: string[] }): NodeJS.ProcessEnv {
  const additions = { NODE_OPTIONS: { added: nodeOptions(), separator: ' ' } };
  const extended = Object.entries(additions).map(([name, { added, separator }]) => [
    name,
    base[name] ? `${added}${separator}${base[name]}` : added,
  ]);
  return { ...base, ...Object.fromEntries(extended), ANGRY_RALPH_TEST_RUN: JSON.stringify({ ...run, additions }) };
}

function nodeOptions(): string {
  return [
    `--require ${JSON.stringify(packagePath('runtime/node/preload.cjs'))}`,
    '--test-reporter=spec --test-reporter-destination=stdout',
    `--test-reporter=${pathToFileURL(packagePath('runtime/node/node-test-reporter.mjs'))}`,
    '--test-reporter-destination=stderr',
  ].join(' ');
}
