import { z } from 'zod';
import { pause } from '../system/clock.ts';
import { NeedsPerson, Paused } from '../system/errors.ts';
import { isObject, parseJson } from '../system/files.ts';
import { describeOutput } from '../system/process.ts';
import { withInputFile } from '../system/temp.ts';
import { formatDuration } from '../system/text.ts';
import { type RemoteOptions, runRemote } from './gh.ts';

const PAGE_SIZE = 100;
const RETRY_DELAYS_MS = [1000, 5000, 20_000];
/** What GitHub asks for where a limit names no time. */
const DEFAULT_WAIT_MS = 60_000;

interface ApiOptions extends RemoteOptions {
  /** The longest that one request waits for a rate limit. */
  maxWaitMs: number;
  say(text: string): void;
}

export class GitHubError extends NeedsPerson {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message, 'Check the network and `gh auth status`, then run the command again. Nothing is lost.');
  }
}

/** One repository on GitHub, through `gh api`. Requests go one at a time, and wait out rate limits. */
export class GitHub {
  readonly owner: string;
  readonly name: string;

  /** `address` is the repository's, or that of anything in it. */
  constructor(
    private readonly address: URL,
    private readonly options: ApiOptions,
  ) {
    const [, owner = '', name = ''] = address.pathname.split('/');
    this.owner = owner;
    this.name = name;
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return read(path, schema, parseJson((await this.request(this.inRepository(path))).body));
  }

  async text(path: string): Promise<string> {
    return (await this.request(this.inRepository(path))).body;
  }

  /** Fetches every page. `key` names the list's field, if the response is an object. */
  async list<T>(path: string, item: z.ZodType<T>, key?: string): Promise<T[]> {
    const items: T[] = [];
    let query: string | undefined = `${path.split('?')[1] ?? ''}&per_page=${PAGE_SIZE}`.replace(/^&/, '');
    while (query) {
      const { headers, body } = await this.request(this.inRepository(`${path.split('?')[0]}?${query}`));
      const page = parseJson(body);
      items.push(...read(path, z.array(item), key && isObject(page) ? page[key] : page));
      query = /<[^>?]*\?([^>]*)>; rel="next"/.exec(headers)?.[1];
    }
    return items;
  }

  /** The values travel as JSON variables, and so stay text. */
  async graphql<T>(query: string, variables: object, schema: z.ZodType<T>): Promise<T> {
    const { body } = await withInputFile(JSON.stringify({ query, variables }), (file) =>
      this.request('graphql', ['--input', file], !query.startsWith('mutation')),
    );
    return read('a query', z.object({ data: schema }), parseJson(body)).data;
  }

  private inRepository(path: string): string {
    return `repos/${this.owner}/${this.name}/${path}`;
  }

  /** A write is not repeated after an outage, since it may have arrived. */
  private async request(path: string, flags: string[] = [], mayRepeat = true): Promise<Response> {
    const { signal, maxWaitMs, say } = this.options;
    const args = ['api', '--include', '--hostname', this.address.host, path, ...flags];
    let waitedMs = 0;
    let failures = 0;
    for (;;) {
      const result = await runRemote(this.options, 'gh', ...args);
      const [, headers = '', body = ''] = /^(.*?)\r?\n\r?\n(.*)$/s.exec(result.stdout) ?? [];
      if (result.exitCode === 0) return { headers, body };
      // Newer versions withhold a log that has colours in it. Older ones lack the flag.
      const escapes = '--allow-escape-sequences';
      if (result.stderr.includes(escapes) && !args.includes(escapes)) {
        args.push(escapes);
        continue;
      }

      const status = Number(/^HTTP\S+ (\d+)/.exec(headers)?.[1] ?? 0);
      const limitMs = status === 429 || /rate.limit/i.test(body) ? waitFor(headers) : undefined;
      if (limitMs !== undefined && waitedMs + limitMs > maxWaitMs) {
        throw new Paused(
          `GitHub's rate limit holds for another ${formatDuration(limitMs)}.`,
          'Run the command again then, or give it a longer --max-wait.',
        );
      }
      const isOutage = mayRepeat && (status === 0 || status >= 500);
      let delayMs = limitMs;
      if (delayMs === undefined && isOutage) {
        delayMs = RETRY_DELAYS_MS[failures];
        failures += 1;
      }
      if (delayMs === undefined)
        throw new GitHubError(status, `gh api ${path} failed. ${describeOutput({ ...result, output: result.stderr })}`);
      if (limitMs) say(`Waiting ${formatDuration(limitMs)} for GitHub's rate limit.`);
      waitedMs += delayMs;
      await pause(delayMs, signal);
    }
  }
}

interface Response {
  headers: string;
  body: string;
}

function waitFor(headers: string): number {
  const header = (name: string) => Number(new RegExp(`^${name}: *(\\d+)`, 'im').exec(headers)?.[1]);
  const untilReset = header('x-ratelimit-remaining') === 0 && header('x-ratelimit-reset') * 1000 - Date.now();
  return Math.max(1000, header('retry-after') * 1000 || untilReset || DEFAULT_WAIT_MS);
}

function read<T>(what: string, schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new GitHubError(0, `GitHub's answer to ${what} is not as expected: ${z.prettifyError(error)}`);
}
