import type { AgentRequest } from '../../port.ts';
import type { SpawnedProfile } from '../adapter.ts';

/** Settings for one ACP agent. The protocol itself has neither a read-only mode nor dependable errors. */
export interface Preset {
  /** The whole command line, with the profile's `args`. */
  launch(profile: SpawnedProfile, request: AgentRequest): { args: string[]; env?: NodeJS.ProcessEnv };
  /** True if `launch` passes the model. Otherwise the model is set through the session's options. */
  namesModel?: boolean;
  /** Matches a message chunk that is a notice from the CLI, not from the model. */
  notice?: RegExp;
  /** Matches a final message chunk in which the CLI reports a failure. */
  failure?: RegExp;
  /** Matches an error that means a usage limit, although its wording suggests otherwise. */
  limit?: RegExp;
  /** A line of stderr about a model request that failed and will be tried again. Its first group is the reason. */
  retry?: RegExp;
}
