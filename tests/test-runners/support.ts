import { runSuite } from '../../src/test-runners/run-suite.ts';
import { folder } from '../support/repository.ts';
import { linkRunners, runnerEnvironment } from '../support/runners.ts';

export function project(files, ...runners) {
  return linkRunners(folder(files, 'a project-'), ...runners);
}

/** Runs one command, and adds `statuses`: each test's status by its titles. */
export async function run(root, command, { env = {}, ...options } = {}) {
  const commands = [typeof command === 'string' ? { run: command } : command];
  const [result] = await runSuite({
    root,
    commands,
    env: { ...runnerEnvironment(), ...env },
    timeoutMs: 120_000,
    ...options,
  });
  const statuses = Object.fromEntries(
    result.tests.map(({ suites, name, status }) => [[...suites, name].join(' > '), status]),
  );
  return { ...result, statuses };
}
