import type { AnySession } from '../../state/session.ts';
import { asStop } from '../../system/errors.ts';
import { isInside, realPath } from '../../system/files.ts';
import type { Team } from '../team.ts';
import type { Workplace } from '../workplace.ts';
import { recordCall, startRecording } from './recording.ts';
import type { CallStore } from './store.ts';
import type { StoredCall } from './stored-call.ts';

/** Keeps the folder of `--record` in step with a run's calls, those of its earlier processes included. */
export class Recorder {
  /** In a guarded checkout a recording would pass for an agent's work, and be undone. So it waits for the run to stop. */
  private readonly waitsForClose: boolean;

  constructor(
    private readonly folder: string,
    private readonly session: AnySession,
    private readonly checkout: Workplace,
    private readonly team: Team,
    private readonly store: CallStore,
  ) {
    this.waitsForClose = checkout.setAside !== undefined && isInside(checkout.git.root, realPath(folder));
  }

  async open(): Promise<void> {
    if (!this.waitsForClose) await this.writeAll();
  }

  async add(call: StoredCall): Promise<void> {
    if (!this.waitsForClose) await this.write(call);
  }

  async close(): Promise<void> {
    if (!this.waitsForClose) return;
    await this.writeAll().catch((error) => {
      const remedy = 'The calls are kept: run it again with another --record.';
      this.session.notice('warning', `The recording was not written. ${asStop(error).message} ${remedy}`);
    });
  }

  private async writeAll(): Promise<void> {
    startRecording(this.folder, this.team);
    for (const call of this.store.all()) await this.write(call);
  }

  private write(call: StoredCall): Promise<void> {
    return recordCall(this.folder, call, this.checkout.git, this.session.mask);
  }
}
