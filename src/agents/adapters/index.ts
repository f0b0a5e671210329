import { NeedsPerson } from '../../system/errors.ts';
import type { Agent } from '../port.ts';
import type { SpawnedProfile } from './adapter.ts';

/** An agent that starts one process for each call. */
export function createSpawnedAgent(profile: SpawnedProfile): Agent {
  return {
    name: profile.name,
    async call(request) {
      try {
        return await profile.adapter.call(profile, request);
      } catch (error) {
        if (request.signal.aborted || !(error instanceof NeedsPerson)) throw error;
        return { kind: 'needs-person', message: error.message, remedy: error.remedy };
      }
    },
  };
}
