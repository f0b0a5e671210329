import pLimit from 'p-limit';
import { messageOf, UsageError } from '../../../src/system/errors.ts';
import type { Git } from '../../../src/system/git/git.ts';
import { scratchCommit } from '../../../src/system/git/trees.ts';

const DEADLINE_MS = 15 * 60_000;
const MESSAGE_FILE = 'message.json';
// The user's settings must not send tags or submodules along.
const PUSH = ['push', '--quiet', '--no-verify', '--no-follow-tags', '--no-recurse-submodules', '--no-signed'];
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--refmap='];

export function refsOfRun(run: string): string {
  return `refs/angry-ralph/exchange/${run}`;
}

/** The git repository between a run and its workers. A message is a commit with JSON and trees, under a ref of its id. */
export class Exchange {
  /** One at a time, so that the history is sent once. */
  private readonly pushes = pLimit(1);

  constructor(
    private readonly git: Git,
    private readonly url: string,
    private readonly signal?: AbortSignal,
  ) {}

  /** Gives the commit. Its parent brings the history along. */
  async put(prefix: string, message: object, trees: readonly string[], parent: string | null): Promise<string> {
    const { git } = this;
    const blob = await git.text(['hash-object', '-w', '--stdin'], { input: JSON.stringify(message) });
    const entries = [`100644 blob ${blob}\t${MESSAGE_FILE}`, ...trees.map((tree) => `040000 tree ${tree}\t${tree}`)];
    const tree = await git.text(['mktree'], { input: `${entries.join('\n')}\n` });
    const commit = await scratchCommit(git, tree, `angry-ralph: ${prefix}`, parent);
    await this.pushes(() => this.transfer(PUSH, `${commit}:${prefix}/${commit}`));
    return commit;
  }

  /** Undefined where its ref is gone. `keepAs` is a local ref, which tells git at the next fetch what we have. */
  async get<T>(prefix: string, commit: string, keepAs?: string): Promise<T | undefined> {
    const ref = `${prefix}/${commit}`;
    try {
      await this.transfer([...FETCH, '--no-auto-maintenance'], keepAs ? `+${ref}:${keepAs}` : ref);
    } catch (error) {
      if ((await this.list(prefix)).includes(ref)) throw error;
      return undefined;
    }
    return JSON.parse(await this.git.text(['cat-file', 'blob', `${commit}:${MESSAGE_FILE}`]));
  }

  async list(prefix: string): Promise<string[]> {
    return (await this.transfer(['ls-remote'], `${prefix}/*`)).match(/refs\/\S+/g) ?? [];
  }

  async remove(refs: readonly string[]): Promise<void> {
    if (refs.length > 0) await this.transfer(PUSH, ...refs.map((ref) => `:${ref}`));
  }

  private async transfer(command: string[], ...refs: string[]): Promise<string> {
    const signal = AbortSignal.any([AbortSignal.timeout(DEADLINE_MS), ...(this.signal ? [this.signal] : [])]);
    try {
      return await this.git.text([...command, '--', this.url, ...refs], { signal });
    } catch (error) {
      this.signal?.throwIfAborted();
      throw new UsageError(
        `The exchange cannot be used. ${messageOf(error)}`,
        'Give --exchange a git repository that this machine can fetch from and push to without a prompt. A shallow clone needs `git fetch --unshallow` first.',
      );
    }
  }
}
