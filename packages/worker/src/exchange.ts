import pLimit from 'p-limit';
import { withDeadline } from '../../../src/system/deadline.ts';
import { messageOf, UsageError } from '../../../src/system/errors.ts';
import type { Git } from '../../../src/system/git/git.ts';
import { scratchCommit } from '../../../src/system/git/trees.ts';

const DEADLINE_MS = 15 * 60_000;
const MESSAGE_FILE = 'message.json';
// These flags override any git configuration that would add hooks, tags, submodules or signatures.
const PUSH = ['push', '--quiet', '--no-verify', '--no-follow-tags', '--no-recurse-submodules', '--no-signed'];
const FETCH = [
  'fetch',
  '--quiet',
  '--no-tags',
  '--no-recurse-submodules',
  '--no-write-fetch-head',
  '--no-auto-maintenance',
  '--refmap=',
];

/** `id` is a run's or a workflow's. A workflow's id starts with that of its run, so the run's prefix covers both. */
export function refPrefixOf(id: string): string {
  return `refs/angry-ralph/exchange/${id}`;
}

/** The git repository that a run and its workers share. A message is a commit at the ref `<prefix>/<commit id>`. */
export class Exchange {
  /** Pushes run one at a time, so that shared history is uploaded only once. */
  private readonly pushes = pLimit(1);

  constructor(
    private readonly git: Git,
    private readonly url: string,
    private readonly signal?: AbortSignal,
  ) {}

  /** Pushes the message as JSON, with `trees` and the history of `parent`. Returns the commit's id. */
  async put(prefix: string, message: object, trees: readonly string[], parent: string | null): Promise<string> {
    const { git } = this;
    const blob = await git.text(['hash-object', '-w', '--stdin'], { input: JSON.stringify(message) });
    const entries = [`100644 blob ${blob}\t${MESSAGE_FILE}`, ...trees.map((tree) => `040000 tree ${tree}\t${tree}`)];
    const tree = await git.text(['mktree'], { input: `${entries.join('\n')}\n` });
    const commit = await scratchCommit(git, tree, `angry-ralph: ${prefix}`, parent);
    await this.pushes(() => this.transfer(PUSH, `${commit}:${prefix}/${commit}`));
    return commit;
  }

  /** Returns undefined if the message is gone. Keeping it at `localRef` lets the next fetch skip what we have. */
  async get<T>(prefix: string, commit: string, localRef?: string): Promise<T | undefined> {
    const ref = `${prefix}/${commit}`;
    try {
      await this.transfer(FETCH, localRef ? `+${ref}:${localRef}` : ref);
    } catch (error) {
      const refs = await this.list(prefix);
      if (refs.includes(ref)) throw error;
      return undefined;
    }
    return JSON.parse(await this.git.text(['cat-file', 'blob', `${commit}:${MESSAGE_FILE}`]));
  }

  async list(prefix: string): Promise<string[]> {
    const output = await this.transfer(['ls-remote'], `${prefix}/*`);
    return output.match(/refs\/\S+/g) ?? [];
  }

  async remove(refs: readonly string[]): Promise<void> {
    if (refs.length > 0) await this.transfer(PUSH, ...refs.map((ref) => `:${ref}`));
  }

  private async transfer(command: string[], ...refs: string[]): Promise<string> {
    const args = [...command, '--', this.url, ...refs];
    try {
      return await withDeadline(DEADLINE_MS, this.signal, (signal) => this.git.text(args, { signal }));
    } catch (error) {
      this.signal?.throwIfAborted();
      throw new UsageError(
        `The exchange cannot be used. ${messageOf(error)}`,
        'Give --exchange a git repository that this machine can fetch from and push to without a prompt. A shallow clone needs `git fetch --unshallow` first.',
      );
    }
  }
}
