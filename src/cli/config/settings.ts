import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { loginPaths } from '../../agents/adapters/registry.ts';
import { DEFAULT_TEST_TIMEOUT_MS } from '../../build/commands/shell.ts';
import type { Flags } from '../../runs/run.ts';
import { MAX_REMOTE_SECTIONS, type RemoteSettings, type Settings } from '../../runs/settings.ts';
import { UsageError } from '../../system/errors.ts';
import { CONFIG_FILE } from '../../system/paths.ts';
import { inFolder } from '../../system/text.ts';
import { detectTestCommands } from '../../test-runners/detect.ts';
import { DEFAULT_JOBS_WITH_WORKERS, DEFAULTS } from '../options.ts';
import { resolveLoopSettings } from './loops.ts';
import { absolutePaths, resolveAgentSettings } from './profiles.ts';
import { readConfigFile, readFlags, readUserConfig } from './read.ts';
import type { Config } from './schema.ts';

const SECOND = 1000;

/** A flag beats the project's file, which beats the user's. */
export function resolveSettings(root: string, { config: namedFile, project: folder, ...flags }: Flags): Settings {
  const project = typeof folder === 'string' ? folder : undefined;
  const projectFiles = typeof namedFile === 'string' ? [namedFile] : [join(root, CONFIG_FILE)].filter(existsSync);
  const given = [
    readUserConfig(),
    ...projectFiles.map(readConfigFile),
    namedFile ? {} : readProjectConfig(root, project),
    readFlags(flags),
  ].reduce(overlay);
  const remote = resolveRemote(given);
  const config = { ...DEFAULTS, ...(remote && { jobs: DEFAULT_JOBS_WITH_WORKERS }), ...given };
  if (config.record && config.replay)
    throw new UsageError('--record and --replay were both given.', 'Use one of them.');

  const inMs = (seconds: number | null | undefined) => (typeof seconds === 'number' ? seconds * SECOND : undefined);
  const test = config.test ?? (config.test_report ? detectTestCommands(root, project) : undefined);
  return {
    auto: config.auto ?? false,
    branch: config.branch,
    project,
    jobs: config.jobs,
    worktree: config.jobs > 1 || remote !== undefined || (config.worktree ?? true),
    sandbox: { mode: config.sandbox ?? 'auto', write: absolutePaths(root, config.sandbox_write), logins: loginPaths },
    testConcurrency: config.test_concurrency ?? config.jobs,
    remote,
    pr: config.pr ?? false,
    notify: config.notify,
    team: resolveAgentSettings(root, config),
    calls: {
      idleMs: config.idle_timeout_seconds * SECOND,
      deadlineMs: config.hard_timeout_seconds * SECOND,
      commandMs: inMs(config.test_timeout_seconds) ?? DEFAULT_TEST_TIMEOUT_MS,
      timeoutRetries: config.timeout_retries,
      maxWaitMs: config.max_wait * SECOND,
      budget: {
        maxCostUsd: config.max_cost ?? undefined,
        maxTokens: config.max_tokens ?? undefined,
        maxDurationMs: inMs(config.max_duration),
        maxCalls: config.max_calls ?? undefined,
      },
      recordTo: config.record && resolve(root, config.record),
      replayFrom: config.replay && resolve(root, config.replay),
    },
    thorough: config.thorough ?? false,
    scenarios: config.scenarios ?? true,
    maxReviewIterations: config.max_review_iterations,
    maxSectionReviewIterations: config.max_section_review_iterations,
    maxTddIterations: config.max_tdd_iterations,
    maxHypotheses: config.max_hypotheses,
    test: test?.map((command) => ({ ...command, report: config.test_report ?? command.report })),
    setup: config.setup,
    checks: config.checks ?? [],
    start: config.start,
    testTimeoutMs: inMs(config.test_timeout_seconds),
    allowFailingBaseline: config.allow_failing_baseline ?? false,
    waivers: config.waivers ?? [],
    commitMessage: given.commit_message,
    loops: resolveLoopSettings(config),
  };
}

/** A recording is played back here, with no agent. */
function resolveRemote({ temporal, exchange, replay, jobs = MAX_REMOTE_SECTIONS }: Config): RemoteSettings | undefined {
  if (!temporal || replay) return undefined;
  if (exchange) return { address: temporal, exchange, sections: jobs };
  throw new UsageError('--temporal needs --exchange.', 'Name a git repository that you and the workers can push to.');
}

/** The file in a project's own folder, whose commands start there. */
function readProjectConfig(root: string, project?: string): Config {
  if (!project || !existsSync(join(root, project, CONFIG_FILE))) return {};
  const config = readConfigFile(join(root, project, CONFIG_FILE));
  const { test, setup, checks } = config;
  return {
    ...config,
    ...(test && { test: test.map((command) => ({ ...command, cwd: join(project, command.cwd ?? '.') })) }),
    ...(setup && { setup: inFolder(project, setup) }),
    ...(checks && { checks: checks.map((check) => inFolder(project, check)) }),
  };
}

/** Agents and steps merge by name, and `sandbox_write` adds up. Everything else is replaced. */
function overlay(under: Config, over: Config): Config {
  const agents = { ...under.agents };
  for (const [name, agent] of Object.entries(over.agents ?? {})) {
    agents[name] = agent.command || agent.acp || agent.use ? agent : { ...agents[name], ...agent };
  }
  const sandbox_write = [...(under.sandbox_write ?? []), ...(over.sandbox_write ?? [])];
  return { ...under, ...over, sandbox_write, agents, steps: { ...under.steps, ...over.steps } };
}
