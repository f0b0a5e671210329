import pLimit from 'p-limit';
import { callFiles, callName } from '../../../../src/agents/calls/store.ts';
import type { StoredCall } from '../../../../src/agents/calls/stored-call.ts';
import type { BuildState } from '../../../../src/build/state.ts';
import type { BuildResult } from '../../../../src/build/types.ts';
import { readIfPresent } from '../../../../src/system/files.ts';
import type { Git } from '../../../../src/system/git/git.ts';
import type { Secret } from '../../../../src/system/secrets.ts';
import type { Exchange } from '../exchange.ts';
import { type Checkpoint, type LogEntry, type Progress, treesOfCheckpoint } from '../payloads.ts';
import type { BuildRequest } from '../protocol.ts';
import { withoutSecrets } from '../redact.ts';
import { ReplacedError, type Send } from './sender.ts';

interface Ports {
  request: BuildRequest;
  git: Git;
  exchange: Exchange;
  send: Send;
  secrets: readonly Secret[];
}

/**
 * Pushes a build's progress to the exchange, for the run and for any worker that takes over. It pushes after every
 * call but not after every stage: tests are cheap to repeat, and calls are not.
 */
export class Publisher {
  private readonly queue = pLimit(1);
  private readonly entries: LogEntry[] = [];
  private publishedState: BuildState;
  private callsInFlight = 0;
  private hasNewCall = false;
  private failure?: unknown;

  constructor(
    private checkpoint: Checkpoint,
    private readonly ports: Ports,
  ) {
    this.publishedState = checkpoint.state;
  }

  addEntry(entry: LogEntry): void {
    this.entries.push(entry);
  }

  callStarted(): void {
    this.callsInFlight += 1;
  }

  callFinished(call: StoredCall, runFolder: string): void {
    this.checkpoint = { ...this.checkpoint, calls: [...this.checkpoint.calls, call] };
    this.addEntry({ kind: 'call', call, logs: readLogs(call, runFolder) });
    this.callsInFlight -= 1;
    this.hasNewCall = true;
    // `setState` follows the last reply of a stage at once, so one push can cover both.
    const isLastReply = this.callsInFlight === 0 && call.outcome.kind === 'reply';
    if (!isLastReply) this.publishInBackground();
  }

  setState(state: BuildState): void {
    this.checkpoint = { ...this.checkpoint, state };
    if (this.hasNewCall) this.publishInBackground();
    this.hasNewCall = false;
  }

  /** Resolves once the workflow has accepted everything so far. */
  publish(stopped?: BuildResult): Promise<void> {
    return this.queue(async () => {
      if (this.failure) throw this.failure;
      const { checkpoint } = this;
      if (!stopped && this.entries.length === 0 && checkpoint.state === this.publishedState) return;
      this.publishedState = checkpoint.state;
      try {
        await this.push({ checkpoint, entries: this.entries.splice(0), stopped });
      } catch (error) {
        this.failure = error;
        throw error;
      }
    });
  }

  /** Waits for the queued pushes, so that none outlives the activity. */
  async idle(): Promise<void> {
    await this.queue(() => undefined);
  }

  /** If this fails, the next `publish` throws the error. */
  private publishInBackground(): void {
    this.publish().catch(() => undefined);
  }

  private async push(progress: Progress): Promise<void> {
    const { request, git, exchange, send, secrets } = this.ports;
    const { refPrefix, inputCommit } = request;
    const redacted = await withoutSecrets(git, secrets, progress);
    const commit = await exchange.put(refPrefix, redacted, treesOfCheckpoint(redacted.checkpoint), inputCommit);
    const reply = await send({ kind: 'progress', commit });
    if (reply.kind === 'accepted') return;
    await exchange.remove([`${refPrefix}/${commit}`]);
    throw new ReplacedError();
  }
}

function readLogs(call: StoredCall, runFolder: string) {
  const files = callFiles(runFolder, callName(call));
  return {
    prompt: readIfPresent(files.prompt) ?? '',
    transcript: readIfPresent(files.transcript) ?? '',
    actions: readIfPresent(files.actions) ?? '',
  };
}
