import { GitHub } from '../github/api.ts';
import { addressOf } from '../github/gh.ts';
import { isByWriter, listLabelled } from '../github/issues.ts';
import { copyOf, joinSpec, type SpecFile } from '../plan/specs/spec.ts';
import type { Series } from '../runs/series.ts';
import { Git } from '../system/git/git.ts';
import { hashOf } from '../system/hash.ts';
import { oneLine } from '../system/text.ts';
import { update } from '../system/update.ts';
import { type Item, isSettled, type Origin, type Queue, type Request } from './state.ts';

const BRANCH_PREFIX = 'angry-ralph/';

/** How items get into the queue, each only once. */
export class Intake {
  private client?: GitHub;
  private readonly skipped = new Set<number>();
  private readonly git: Git;

  constructor(
    private readonly series: Series,
    private readonly queue: Queue,
  ) {
    this.git = new Git(series.location.root);
  }

  async github(): Promise<GitHub> {
    const { location, signal, resolveSettings, say } = this.series;
    const { maxWaitMs } = resolveSettings(this.queue.flags).calls;
    const options = { cwd: location.root, signal };
    this.client ??= new GitHub(await addressOf(options, 'repo'), { ...options, maxWaitMs, say });
    return this.client;
  }

  /** Taking a request twice, as after a kill, changes nothing. */
  async take({ specs, labels, drop, watch, ...typed }: Request): Promise<void> {
    const { queue } = this;
    const origin = { ...typed, flags: { ...queue.flags, ...typed.flags } };
    for (const name of labels)
      queue.labels = [...queue.labels.filter((label) => label.name !== name), { ...origin, name }];
    queue.isWatching ||= watch;
    for (const files of specs) await this.takeNamed(files, origin);
    for (const item of queue.items.filter(({ id }) => drop.includes(id))) {
      if (item.state === 'running') this.series.say(`${item.id} is being built, and is not dropped.`, 'warning');
      else if (!isSettled(item)) update(item, { state: 'dropped', message: undefined, remedy: undefined });
    }
  }

  /** An issue that has been closed or has lost its label since is not started. */
  async takeLabelled(): Promise<void> {
    const { queue, series, skipped } = this;
    for (const { name, ...origin } of queue.labels) {
      const github = await this.github();
      const issues = await listLabelled(github, name);
      const isWithdrawn = ({ label, state, source, message }: Item) =>
        label === name && state === 'pending' && !message && !issues.some(({ number }) => source === `#${number}`);
      queue.items = queue.items.filter((item) => !isWithdrawn(item));
      for (const issue of issues.filter(({ number }) => !skipped.has(number))) {
        const files = [copyOf(`#${issue.number}`, `# ${issue.title}\n\n${issue.body ?? ''}`)];
        const id = nameFor(files);
        if (this.find(files)) continue;
        let reason: string | undefined;
        if (await this.hasBranch(id)) reason = `${BRANCH_PREFIX}${id} exists already`;
        else if (!(await isByWriter(github, issue))) reason = 'its author has no write access';
        if (reason) {
          skipped.add(issue.number);
          series.say(`#${issue.number} is passed over, since ${reason}. Name it to build it anyway.`, 'warning');
        } else if (!this.find(files)) await this.add(files, origin, name);
      }
    }
  }

  private async takeNamed(files: SpecFile[], origin: Origin): Promise<void> {
    const known = this.find(files);
    const { digest } = describe(files);
    if (known?.state === 'done' && known.digest === digest) {
      known.isOld = undefined;
      this.series.say(`${known.source} is built already, on ${known.branch}.`);
    } else if (!known || isSettled(known)) await this.add(files, origin);
    else if (known.state === 'running') {
      if (known.digest !== digest) this.series.say(`${known.id} is being built from its earlier text.`, 'warning');
    } else {
      const renamed = files.map((file) => ({ ...file, source: known.source }));
      update(known, { files: renamed, digest, state: 'pending', flags: { ...known.flags, ...origin.flags } });
    }
  }

  private async add(files: SpecFile[], origin: Origin, label?: string): Promise<void> {
    const name = nameFor(files);
    let id = name;
    for (let count = 2; (await this.hasBranch(id)) || this.queue.items.some((item) => item.id === id); count++)
      id = `${name}-${count}`;
    const copies = files.map((file) => ({ ...file, isCopy: true }));
    const branch = BRANCH_PREFIX + id;
    this.queue.items.push({ ...origin, ...describe(files), id, branch, files: copies, label, state: 'pending' });
    this.series.say(`Queued ${files[0]?.source} as ${id}.`);
  }

  /** An issue may be named with its repository or without. Stdin has no name, and goes by its title. */
  private find(files: SpecFile[]): Item | undefined {
    const { source, title } = describe(files);
    const numberOf = (name: string) => /#\d+$|^stdin$/.exec(name)?.[0];
    return this.queue.items.findLast(
      (item) =>
        (item.source === source && source !== 'stdin') ||
        (numberOf(source) && numberOf(item.source) === numberOf(source) && item.title === title),
    );
  }

  private async hasBranch(id: string): Promise<boolean> {
    return Boolean(await this.git.resolve(`refs/heads/${BRANCH_PREFIX}${id}`));
  }
}

function describe(files: SpecFile[]): Pick<Item, 'source' | 'title' | 'digest'> {
  const title = oneLine(/[^\s#].*/.exec(files[0]?.text ?? '')?.[0] ?? '', 80);
  return { source: files[0]?.source ?? '', title, digest: hashOf(joinSpec(files)) };
}

function nameFor(files: SpecFile[]): string {
  const { source } = describe(files);
  const name = source
    .replace(/.*#(?=\d+$)/, 'issue-')
    .replace(/\.\w+$/, '')
    .split('/')
    .slice(-2)
    .join('-');
  return (name.toLowerCase().match(/[a-z\d]+/g) ?? ['spec']).join('-').slice(0, 60);
}
