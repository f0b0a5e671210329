import pLimit from 'p-limit';
import type { BuildResult } from '../../../../src/build/types.ts';
import type { Git } from '../../../../src/system/git/git.ts';
import type { Secret } from '../../../../src/system/secrets.ts';
import type { Exchange } from '../exchange.ts';
import { type Entry, type Progress, treesIn, withoutSecrets } from '../payloads.ts';
import type { Order } from '../protocol.ts';
import type { Send } from './sender.ts';

export class Replaced extends Error {
  override message = 'The section has gone to another worker, or its run has ended.';
}

interface Ports {
  order: Order;
  git: Git;
  exchange: Exchange;
  send: Send;
  secrets: readonly Secret[];
}

/** Puts a build's progress where the run, and the next worker, will find it. */
export class Publisher {
  readonly entries: Entry[] = [];
  private readonly turns = pLimit(1);
  private sentState: Progress['state'];
  private failure?: unknown;

  constructor(
    private readonly ports: Ports,
    readonly current: Pick<Progress, 'state' | 'calls'>,
  ) {
    this.sentState = current.state;
  }

  /** Resolves once the run has everything so far. */
  publish(stopped?: BuildResult): Promise<void> {
    const { order, git, exchange, send, secrets } = this.ports;
    return this.turns(async () => {
      if (this.failure) throw this.failure;
      if (!stopped && this.entries.length === 0 && this.current.state === this.sentState) return;
      this.sentState = this.current.state;
      const unsent: Progress = { ...this.current, entries: this.entries.splice(0), stopped };
      try {
        const progress = await withoutSecrets(git, secrets, unsent);
        const commit = await exchange.put(order.refs, progress, treesIn(progress.state, progress.calls), order.commit);
        if ((await send({ kind: 'progress', commit })).kind === 'accepted') return;
        await exchange.remove([`${order.refs}/${commit}`]);
        throw new Replaced();
      } catch (error) {
        this.failure = error;
        throw error;
      }
    });
  }

  /** Waits for what is being sent, so that no push outlasts the activity. */
  async settle(): Promise<void> {
    await this.turns(() => undefined);
  }

  /** Publishes while the build goes on. The next `publish` throws if this one fails. */
  publishInBackground(): void {
    this.publish().catch(() => undefined);
  }
}
