import type { LimitFunction } from 'p-limit';
import type { CallPolicy } from '../agents/calls/dispatcher.ts';
import type { AgentSettings } from '../agents/team.ts';
import type { Waiver } from '../gates/waivers.ts';
import type { Start } from '../plan/plan.ts';
import type { TestCommand } from '../test-runners/types.ts';
import type { SandboxSettings } from '../workspace/sandbox/index.ts';

/** Flags and configuration files, resolved once. */
export interface Settings {
  auto: boolean;
  branch?: string;
  /** The folder of the one project that the run is about, in a repository of several. */
  project?: string;
  jobs: number;
  /** The agents work in private workspaces. More than one job implies it. */
  worktree: boolean;
  sandbox: SandboxSettings;
  testConcurrency: number;
  /** Shared by parallel runs: the limit on concurrent test runs, and an offset that keeps their workspaces apart. */
  suiteRuns?: LimitFunction;
  slotOffset?: number;
  /** If set, remote workers build the sections. */
  remote?: RemoteSettings;
  pr: boolean;
  notify?: string;
  team: AgentSettings;
  calls: CallPolicy;
  thorough: boolean;
  scenarios: boolean;
  maxReviewIterations: number;
  maxSectionReviewIterations: number;
  maxTddIterations: number;
  maxHypotheses: number;
  /** Absent if the user configured no test command. */
  test?: TestCommand[];
  setup?: string;
  checks: string[];
  start?: Start;
  /** Absent for the default, which grows with the baseline's duration. */
  testTimeoutMs?: number;
  allowFailingBaseline: boolean;
  waivers: Waiver[];
  /** Absent if the default applies. */
  commitMessage?: string;
  loops: LoopSettings;
}

export interface RemoteSettings {
  /** The Temporal server, as `HOST:PORT`. */
  address: string;
  /** A git URL, or a remote's name. */
  exchange: string;
  /** The most sections that are handed out at once. */
  sections: number;
}

export const MAX_REMOTE_SECTIONS = 100;

export interface LoopSettings {
  /** Absent if each loop's own default applies. Here and for stagnation, 0 is no limit. */
  maxIterations?: number;
  maxStagnantIterations: number;
  maxConsecutiveFailures: number;
  sleepMs: number;
  promise: string;
  validateCommands: string[];
  progressScope: string[];
  progressArtifact: boolean;
  eventsFormat: 'tsv' | 'jsonl' | 'both';
}
