import pLimit from 'p-limit';
import type { BuildResult } from '../../../../src/build/types.ts';
import type { Git } from '../../../../src/system/git/git.ts';
import { revertPaths } from '../../../../src/system/git/trees.ts';
import type { Secret } from '../../../../src/system/secrets.ts';
import type { Exchange } from '../exchange.ts';
import { type Entry, mapStrings, type Progress, treesIn } from '../payloads.ts';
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

  constructor(
    private readonly ports: Ports,
    readonly current: Pick<Progress, 'state' | 'calls'>,
  ) {}

  publish(stopped?: BuildResult): Promise<void> {
    const { order, exchange, send } = this.ports;
    return this.turns(async () => {
      const progress = await this.withoutSecrets({ ...this.current, entries: this.entries.splice(0), stopped });
      const commit = await exchange.put(order.refs, progress, treesIn(progress.state, progress.calls), order.commit);
      if ((await send({ kind: 'progress', commit })).kind === 'accepted') return;
      await exchange.remove([`${order.refs}/${commit}`]);
      throw new Replaced();
    });
  }

  /** The gates refuse a file into which a builder has copied a lent secret, but refused work travels too. */
  private async withoutSecrets(progress: Progress): Promise<Progress> {
    const { git, secrets } = this.ports;
    if (secrets.length === 0) return progress;
    const input = secrets.map(({ value }) => `${value}\n`).join('');
    const cleaned = new Map<string, string>();
    for (const tree of treesIn(progress.state, progress.calls)) {
      const found = await git.fields(['grep', '--no-color', '-Flz', '-f', '-', tree, '--'], { input, mayExit: 1 });
      const isFound = (path: string) => found.includes(`${tree}:${path}`);
      cleaned.set(tree, await revertPaths(git, progress.state.base, tree, isFound));
    }
    return mapStrings(progress, (text) => cleaned.get(text) ?? text);
  }
}
