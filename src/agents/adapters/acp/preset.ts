import type { AgentRequest } from '../../port.ts';
import type { SpawnedProfile } from '../adapter.ts';

/** What one product needs beyond the protocol, which gives neither a read-only reviewer nor dependable errors. */
export interface Preset {
  /** The whole command line, with the profile's `args`. */
  launch(profile: SpawnedProfile, request: AgentRequest): { args: string[]; env?: NodeJS.ProcessEnv };
  /** Set where `launch` names the model. Otherwise it is chosen through the session's options. */
  namesModel?: boolean;
  /** A piece of the reply that is the product's own notice. */
  notice?: RegExp;
  /** A last piece of the reply that is the product's own report of a failure. */
  failure?: RegExp;
  /** An error that means a usage limit, whatever it sounds like. */
  limit?: RegExp;
  /** A line of stderr about a model request that failed and will be tried again. Its first group is the reason. */
  retry?: RegExp;
}
