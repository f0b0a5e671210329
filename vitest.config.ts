import { defineConfig } from 'vitest/config';

const SLOW = 'tests/**/*.slow.test.ts';
const AGENTS = 'tests/**/*.agents.test.ts';

const project = (name, include, exclude, timeout, globalSetup = []) => ({
  test: {
    globalSetup,
    name,
    include,
    exclude,
    testTimeout: timeout,
    hookTimeout: timeout,
    setupFiles: ['tests/support/isolate.ts'],
  },
});

export default defineConfig({
  test: {
    globalSetup: ['tests/support/build.ts'],
    // Most tests wait for child processes, so a worker per core leaves none idle.
    maxWorkers: '100%',
    projects: [
      project('quick', ['tests/**/*.test.ts'], [SLOW, AGENTS], 120_000),
      project('slow', [SLOW], [], 600_000, ['tests/support/build-worker.ts']),
      project('agents', [AGENTS], [], 900_000),
    ],
  },
});
