import type { Git } from '../git/git.ts';

/** Keeps the trees that one run's record and calls name from `git gc`, with a ref each. */
export class Pins {
  private readonly pinned = new Set<string>();
  private readonly prefix: string;

  constructor(
    private readonly git: Git,
    owner: string,
  ) {
    this.prefix = `refs/angry-ralph/trees/${owner}`;
  }

  async add(tree: string): Promise<void> {
    if (this.pinned.has(tree)) return;
    await this.git.text(['update-ref', `${this.prefix}/${tree}`, tree]);
    this.pinned.add(tree);
  }

  async clear(): Promise<void> {
    const commands = await this.git.text(['for-each-ref', '--format=delete %(refname)', this.prefix]);
    // Refs that stay, since another git has one of them locked, do no harm and go the next time.
    if (commands) await this.git.textIfOk(['update-ref', '--stdin'], { input: `${commands}\n` });
    this.pinned.clear();
  }
}
