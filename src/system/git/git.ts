import { execa } from 'execa';
import QuickLRU from 'quick-lru';
import { cached } from '../cache.ts';
import { exists } from '../entries.ts';
import { UsageError } from '../errors.ts';
import { PLUMBING_TAG, tagged } from '../process-tree.ts';

interface GitOptions {
  input?: string | Uint8Array;
  env?: NodeJS.ProcessEnv;
  /** An exit code that counts as success, besides 0. */
  mayExit?: number;
  /** Lets the command finish even if we are killed, because stopping halfway would harm the user's files. */
  outlivesUs?: boolean;
  /** For a command that goes over the network, where it may hang. */
  signal?: AbortSignal;
}

export interface TreeEntry {
  mode: string;
  oid: string;
}

/** One path that differs between two trees. A side is absent where the path does not exist. */
interface PathChange {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

// The user's settings must not start background work, run hooks or reshape output under our plumbing.
const PLUMBING_SETTINGS = [
  'core.quotePath=false',
  'core.hooksPath=/dev/null',
  'core.safecrlf=false',
  'gc.auto=0',
  // Newer gits also take hooks from the config, whatever the path says.
  ...['reference-transaction', 'post-index-change', 'post-checkout', 'post-merge', 'post-rewrite'].map(
    (event) => `hook.${event}.enabled=false`,
  ),
];
const PLUMBING_VARIABLES = { GIT_LITERAL_PATHSPECS: '1', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };

const MAX_OUTPUT_BYTES = 1 << 30;

/** `Git` treats paths literally. Pass these options to have them read as pathspecs. */
export const AS_PATHSPECS = { env: { GIT_LITERAL_PATHSPECS: '0' } };

// An object id is a hash of its content, so these results never go stale, in any repository.
const knownChanges = new QuickLRU<string, PathChange[]>({ maxSize: 16 });
const knownTrees = new QuickLRU<string, string>({ maxSize: 16 });

/** Git plumbing in one working tree. */
export class Git {
  constructor(
    readonly root: string,
    private readonly env: NodeJS.ProcessEnv = {},
    private readonly settings: readonly string[] = [],
  ) {}

  /** The same repository, seen through a private index. */
  withIndex(file: string): Git {
    return new Git(this.root, { ...this.env, GIT_INDEX_FILE: file }, this.settings);
  }

  /** The same repository, with its working tree in another folder. */
  withWorkTree(root: string, gitDir: string, settings: readonly string[]): Git {
    return new Git(root, { ...this.env, GIT_DIR: gitDir, GIT_WORK_TREE: root }, settings);
  }

  async bytes(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const { stdout, stderr, exitCode } = await this.spawn(args, options);
    if (exitCode === 0 || exitCode === options?.mayExit) return stdout;
    throw new UsageError(
      `git ${args[0]} failed: ${stderr.trim()}`,
      'Fix what git reports, then run the command again.',
    );
  }

  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  /** Returns undefined instead of throwing, for commands that answer "no" with their exit code. */
  async textIfOk(args: readonly string[], options?: GitOptions): Promise<string | undefined> {
    const { stdout, exitCode } = await this.spawn(args, options);
    return exitCode !== 0 ? undefined : stdout.toString().replace(/\n$/, '');
  }

  /** Splits the output of a command that was given `-z`. */
  async fields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
  }

  resolve(revision: string): Promise<string | undefined> {
    return this.textIfOk(['rev-parse', '--verify', '--quiet', '--end-of-options', revision]);
  }

  /** Returns the tree of a commit, or the empty tree if there is no commit yet. */
  treeOf(commit: string | null): Promise<string> {
    if (!commit) return this.text(['mktree'], { input: '' });
    const read = () => this.text(['rev-parse', `${commit}^{tree}`]);
    return isObjectId(commit) ? cached(knownTrees, commit, read) : read();
  }

  listFiles(tree: string): Promise<string[]> {
    return this.fields(['ls-tree', '-r', '-z', '--name-only', tree]);
  }

  async changes(from: string, to: string): Promise<PathChange[]> {
    if (from === to) return [];
    const read = async () => parseRawDiff(await this.fields(['diff-tree', '-r', '-z', '--no-renames', from, to]));
    const isCacheable = isObjectId(from) && isObjectId(to);
    return isCacheable ? [...(await cached(knownChanges, from + to, read))] : read();
  }

  async changedPaths(from: string, to: string): Promise<string[]> {
    return (await this.changes(from, to)).map(({ path }) => path);
  }

  /** Reads many objects, by id or as `tree:path`, in one process. Undefined stands for one that does not exist. */
  async readObjects(names: readonly string[]): Promise<(Buffer | undefined)[]> {
    if (names.length === 0) return [];
    const batch = await this.bytes(['cat-file', '--batch', '-z'], { input: nulTerminated(names) });
    let offset = 0;
    return names.map((name) => {
      const missing = Buffer.from(`${name} missing\n`);
      if (missing.equals(batch.subarray(offset, offset + missing.length))) {
        offset += missing.length;
        return undefined;
      }
      const start = batch.indexOf('\n', offset) + 1;
      const size = Number(batch.toString('latin1', offset, start).split(' ')[2] ?? 0);
      offset = start + size + 1;
      return batch.subarray(start, start + size);
    });
  }

  private async spawn(args: readonly string[], { input = '', env, outlivesUs, signal }: GitOptions = {}) {
    const settings = [...PLUMBING_SETTINGS, ...this.settings].flatMap((setting) => ['-c', setting]);
    const tag = outlivesUs ? {} : tagged(process.env, PLUMBING_TAG);
    const result = await execa('git', [...settings, ...args], {
      cwd: this.root,
      env: { ...PLUMBING_VARIABLES, ...tag, ...this.env, ...env },
      input,
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: MAX_OUTPUT_BYTES,
      reject: false,
      cancelSignal: signal,
      // Outside our process group, a signal meant for us cannot stop git halfway and leave its lock behind.
      detached: true,
    });
    if (result.code === 'ENOENT' && exists(this.root)) {
      throw new UsageError('git was not found.', 'Install git 2.38 or later and put it on the PATH.');
    }
    return {
      exitCode: result.exitCode ?? 1,
      stdout: Buffer.from(result.stdout ?? []),
      stderr: Buffer.from(result.stderr ?? []).toString() || (result.shortMessage ?? ''),
    };
  }
}

export function isObjectId(text: string): boolean {
  return /^[0-9a-f]{40}([0-9a-f]{24})?$/.test(text);
}

export function nulTerminated(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join('');
}

/** Reads the `-z` output of `diff-tree` or `diff-index`, without renames. */
function parseRawDiff(fields: readonly string[]): PathChange[] {
  const entry = (mode = '', oid = '') => (/^0+$/.test(mode) ? undefined : { mode, oid });
  const changes: PathChange[] = [];
  for (let index = 0; index < fields.length; index += 2) {
    const [oldMode, newMode, oldOid, newOid] = (fields[index] ?? '').slice(1).split(' ');
    changes.push({ path: fields[index + 1] ?? '', before: entry(oldMode, oldOid), after: entry(newMode, newOid) });
  }
  return changes;
}
