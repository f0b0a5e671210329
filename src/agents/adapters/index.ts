import { NeedsPerson } from '../../system/errors.ts';
import type { Agent, SpawnedProfile } from '../port.ts';
import { callCli } from './call-cli.ts';
import { callCommand } from './call-command.ts';

/** An agent that starts one process for each call. */
export function createSpawnedAgent(profile: SpawnedProfile): Agent {
  return {
    name: profile.name,
    async call(request) {
      try {
        return await (profile.kind === 'cli' ? callCli(profile, request) : callCommand(profile, request));
      } catch (error) {
        if (request.signal.aborted || !(error instanceof NeedsPerson)) throw error;
        return { kind: 'needs-person', message: error.message, remedy: error.remedy };
      }
    },
  };
}
