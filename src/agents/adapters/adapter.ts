import type { ProcessResult } from '../../system/process.ts';
import type { AgentRequest, Outcome } from '../port.ts';
import type { Cause } from './error-patterns.ts';

/** Why a person is needed. */
export type ProblemKind = Exclude<Cause, 'limit' | 'passing'> | 'missing';

/** All that the program knows of one kind of agent. Only `call` is needed for a program that the user names. */
export interface Adapter {
  /** Also the program's name, for a built-in CLI. */
  name: string;
  /** Starts one process. Every failure is an outcome, or a `NeedsPerson`. */
  call(profile: SpawnedProfile, request: AgentRequest): Promise<Outcome>;
  /** The command that installs it. `doctor` runs only the programs that have one. */
  install?: string;
  minVersion?: string;
  inspect?(context: InspectContext): Promise<InspectResult>;
  /** Why it may well be unable to answer, where that shows without running it. */
  likelyProblem?(env: NodeJS.ProcessEnv): Problem | undefined;
  /** The variables that log it in. The project's tests do not get them. */
  secrets?: string[];
  /** Those of them that it would bill in place of a subscription, by precedence. */
  billedKeys?(env: NodeJS.ProcessEnv): string[];
  /** Whose account it uses. Set for a CLI that the user is told about when it is chosen for them. */
  bills?: string;
  state?(env: NodeJS.ProcessEnv): State;
  /** Where sandboxes do not nest, as on macOS, only its own then applies. */
  hasOwnSandbox?(profile: SpawnedProfile, env: NodeJS.ProcessEnv, checkout: string): boolean;
  /** In place of the general advice. */
  remedies?: Partial<Record<ProblemKind, string>>;
  reportsCost?: boolean;
  /** A model to suggest for a second opinion. */
  secondModel?: string;
  /** What it sets for the commands that it runs. */
  sessionVariable?: string;
}

export interface State {
  /** Where it keeps its login. These are made if missing, and hidden from every other process. */
  folders: string[];
  /** Hidden in the same way, but never made. */
  files?: string[];
  /** What else it must be able to write. */
  shared?: string[];
  /** In `folders`, what the user's next session would load or run. These stay read-only. */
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

/** Without an adapter it is a host: nothing is started. */
export type AgentProfile = SpawnedProfile | { name: string; adapter?: undefined; env?: undefined };

export function programOf(profile: SpawnedProfile): string {
  return profile.bin ?? profile.adapter.name;
}

export function takesModel(profile: AgentProfile): profile is SpawnedProfile {
  return profile.adapter !== undefined && profile.adapter.name !== 'command';
}
