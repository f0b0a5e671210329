import type { ProcessResult } from '../../system/process.ts';
import type { AgentRequest, Outcome } from '../port.ts';
import type { Cause } from './error-patterns.ts';

/** The kinds of problem that only the user can fix. */
export type ProblemKind = Exclude<Cause, 'limit' | 'passing'> | 'missing';

/** Describes one kind of agent. An adapter for a user-defined program needs only `name` and `call`. */
export interface Adapter {
  /** Also the program's name, for a built-in CLI. */
  name: string;
  /** Starts one process. Every failure is an outcome, or a `NeedsPerson`. */
  call(profile: SpawnedProfile, request: AgentRequest): Promise<Outcome>;
  /** The command that installs it. `doctor` runs only the programs that have one. */
  install?: string;
  minVersion?: string;
  inspect?(context: InspectContext): Promise<InspectResult>;
  /** A reason why the CLI will probably fail, found without running it. */
  likelyProblem?(env: NodeJS.ProcessEnv): Problem | undefined;
  /** The variables that hold the CLI's credentials. The project's tests do not get them. */
  secrets?: string[];
  /** The API key variables that the CLI would bill instead of a subscription, in order of precedence. */
  billedKeys?(env: NodeJS.ProcessEnv): string[];
  /** The account that pays for calls. If set, the user is warned when this CLI is chosen automatically. */
  bills?: string;
  state?(env: NodeJS.ProcessEnv): State;
  /** Whether the CLI sandboxes itself. Where sandboxes cannot nest, as on macOS, ours is then skipped. */
  hasOwnSandbox?(profile: SpawnedProfile, env: NodeJS.ProcessEnv, checkout: string): boolean;
  /** Replaces the general advice of `remedyFor`. */
  remedies?: Partial<Record<ProblemKind, string>>;
  reportsCost?: boolean;
  /** A model to suggest for a second opinion. */
  secondModel?: string;
  /** A variable that the CLI sets for the commands it runs. It shows that we run inside its session. */
  sessionVariable?: string;
}

export interface State {
  /** The folders that hold the CLI's login. They are created if missing, and hidden from every other process. */
  folders: string[];
  /** Files that are hidden in the same way, but never created. */
  files?: string[];
  /** Other paths that the CLI must be able to write. */
  shared?: string[];
  /** Entries of `folders` that the user's next session would load or run. They stay read-only. */
  settings?: string[];
}

export interface InspectContext {
  profile: SpawnedProfile;
  env: NodeJS.ProcessEnv;
  checkout: string;
  /** Runs its program with these arguments. */
  run(...args: string[]): Promise<ProcessResult>;
}

export interface InspectResult {
  /** `yes` means that a login or key is there. Only a model call could show that it is valid. */
  login: 'yes' | 'no' | 'unknown';
  problems?: Problem[];
}

export interface Problem {
  message: string;
  remedy: string;
}

/** Regular expressions from the configuration, tried on an agent's errors before the built-in ones. */
export interface ErrorPatterns {
  limit?: string[];
  passing?: string[];
  needs_person?: string[];
}

export interface SpawnedProfile {
  name: string;
  adapter: Adapter;
  /** For `NAME:MODEL`, the profile whose settings it has. */
  base?: string;
  bin?: string;
  args?: string[];
  model?: string;
  env?: Record<string, string>;
  errors?: ErrorPatterns;
  /** Absolute paths that it may read and write. */
  sandboxWrite?: string[];
  /** claude may go on past its subscription's limit, at extra cost. */
  allowOverage?: boolean;
}

/** A profile without an adapter is a host agent, for which no process is started. */
export type AgentProfile = SpawnedProfile | { name: string; adapter?: undefined; env?: undefined };

export function programOf(profile: SpawnedProfile): string {
  return profile.bin ?? profile.adapter.name;
}

export function takesModel(profile: AgentProfile): profile is SpawnedProfile {
  return profile.adapter !== undefined && profile.adapter.name !== 'command';
}
