import type { AgentRequest, Usage } from '../port.ts';
import type { SpawnedProfile } from './adapter.ts';
import type { Fault } from './classify.ts';
import type { Fields } from './fields.ts';

/** A CLI that prints its events as JSON lines: how it is started, and how its stream reads. */
export interface Cli {
  launch(profile: SpawnedProfile, request: AgentRequest): Launch;
  createReader(request: ReaderContext): StreamReader;
}

export type ReaderContext = Pick<AgentRequest, 'access' | 'workspace' | 'onActivity'> &
  Pick<SpawnedProfile, 'allowOverage'>;

export interface Launch {
  args: string[];
  /** Overrides the request's environment. Undefined removes a variable. */
  env?: NodeJS.ProcessEnv;
  stdoutFile?: string;
  /** Lines of stderr that only show that it is alive. */
  heartbeat?: RegExp;
  cleanUp?(): void;
}

/** Follows one call's events. It takes any object and never throws. */
export interface StreamReader {
  read(event: Fields): void;
  /** Whether the outcome is settled, so that the process has nothing more to do. */
  isOver(): boolean;
  /** Whether the process must end at once, since each further request would cost money. */
  mustStop?(): boolean;
  /** Whether a tool is running, which a CLI may do in silence. */
  isRunningTool(): boolean;
  /** Undefined when neither the stream nor the exit code says how the call ended. */
  conclude(exitCode: number | null): Conclusion | undefined;
  usage(): Usage | undefined;
}

export type Conclusion = { text: string; denials: string[] } | { fault: Fault };
