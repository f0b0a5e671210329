import type { AnySession } from '../../state/session.ts';
import type { Team } from '../team.ts';
import type { AgentWorkspace } from '../workspace.ts';
import { recordCall, startRecording } from './recording.ts';
import type { CallStore } from './store.ts';
import type { StoredCall } from './stored-call.ts';

/** Keeps the folder of `--record` in step with a run's calls, those of its earlier processes included. */
export class Recorder {
  constructor(
    private readonly folder: string,
    private readonly session: AnySession,
    private readonly workspace: AgentWorkspace,
    private readonly team: Team,
    private readonly store: CallStore,
  ) {}

  async open(thorough: boolean): Promise<void> {
    startRecording(this.folder, this.team, thorough);
    for (const call of this.store.all()) await this.add(call);
  }

  add(call: StoredCall): Promise<void> {
    return recordCall(this.folder, call, this.workspace.git, this.session.mask);
  }
}
