import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { angryRalph } from './product.ts';
import { folder, git, writeFiles } from './repository.ts';

const HOME = 'https://github.com/o/r';
const WRITERS = ['me', 'maintainer'];

/**
 * Gives a project a GitHub for the real gh: a mock of its API on a socket, and bare repositories behind a stand-in for ssh.
 * Every list comes two items a page. With `fork`, `origin` is `me/r` and `upstream` is `o/r`.
 */
export async function onGitHub(demo, { fork = false } = {}) {
  const place = folder({ ssh: '#!/bin/sh\nfor last; do :; done\ncd "$(dirname "$0")" && exec sh -c "$last"\n' }, 'gh-');
  const headRepository = fork ? 'me/r' : 'o/r';
  const remotes = fork ? { upstream: 'o/r', origin: 'me/r' } : { origin: 'o/r' };
  for (const [remote, name] of Object.entries(remotes)) {
    git(place, 'clone', '-q', '--bare', demo.root, `${name}.git`);
    demo.git('remote', 'add', remote, `git@github.com:${name}.git`);
  }
  const hub = {
    issues: [],
    pulls: [],
    threads: [],
    /** The check runs of a commit. */
    checks: () => [],
    log: '',
    /** The next request whose path holds this is refused for the rate limit. */
    limited: undefined,
    requests: [],
    git: (...args) => git(join(place, `${headRepository}.git`), ...args),
    cli: (...args) => angryRalph(demo.root, args, { env: hub.env }),
    env: { ...demo.env, GH_CONFIG_DIR: place, GH_TOKEN: 'dummy-token-of-gh', GH_TELEMETRY: 'false' },
  };
  demo.git('config', 'core.sshCommand', join(place, 'ssh'));
  demo.git('config', 'ssh.variant', 'simple');

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, 'https://api.github.com');
    const body = await text(request);
    const send = (status, value, headers = {}) => {
      const type = typeof value === 'string' ? 'text/plain' : 'application/json';
      response.writeHead(status, { 'Content-Type': type, 'X-Oauth-Scopes': 'repo, read:org', ...headers });
      response.end(typeof value === 'string' ? value : JSON.stringify(value));
    };
    hub.requests.push(`${request.method} ${request.url} ${body}`);
    if (hub.limited && url.pathname.includes(hub.limited)) {
      hub.limited = undefined;
      return send(403, { message: 'You have exceeded a secondary rate limit.' }, { 'Retry-After': '1' });
    }
    if (url.pathname === '/graphql') {
      const data = graphql(hub, JSON.parse(body), headRepository);
      return send(200, data ? { data } : { errors: [{ message: `The mock does not know ${body}` }] });
    }
    const found = rest(hub, url, headRepository);
    if (!found) return send(404, { message: 'Not Found' });
    if (!found.list) return send(200, found.value);
    const page = Number(url.searchParams.get('page') ?? 1);
    url.searchParams.set('page', String(page + 1));
    const items = found.list.slice(page * 2 - 2, page * 2);
    send(
      200,
      found.key ? { [found.key]: items } : items,
      found.list.length > page * 2 ? { Link: `<${url}>; rel="next"` } : {},
    );
  });
  const socket = join(place, 'api');
  await once(server.listen(socket), 'listening');
  onTestFinished(() => void server.close());
  writeFiles(place, { 'config.yml': `version: "1"\nhttp_unix_socket: ${socket}\n` });
  return hub;
}

export function issue(number, title, login = 'maintainer') {
  return { number, title, body: 'As the title says.', user: { login }, author_association: 'MEMBER', label: 'ralph' };
}

/** A review thread, from `[login, body]` pairs. */
export function thread(id, ...comments) {
  return { id, isResolved: false, path: 'src/double.js', line: 1, originalLine: 1, comments };
}

function rest(hub, { pathname, searchParams }, headRepository) {
  const path = pathname.replace('/repos/o/r/', '');
  const [kind, name, part] = path.split('/');
  if (pathname === '/') return { value: {} };
  if (path === 'issues') return { list: hub.issues.filter(({ label }) => label === searchParams.get('labels')) };
  if (kind === 'collaborators') return { value: { permission: WRITERS.includes(name) ? 'write' : 'read' } };
  if (part === 'check-runs') return { list: hub.checks(name), key: 'check_runs' };
  if (part === 'status') return { list: [], key: 'statuses' };
  if (path.endsWith('/logs')) return { value: hub.log };
  const side = (ref, full_name) => ({ ref, repo: { full_name, clone_url: `https://github.com/${full_name}.git` } });
  const pulls = hub.pulls.map(({ number, headRefName, baseRefName }) => ({
    ...{ number, html_url: `${HOME}/pull/${number}`, state: 'open', merged: false },
    head: side(headRefName.replace(/.*:/, ''), headRepository),
    base: side(baseRefName, 'o/r'),
  }));
  if (path === 'pulls') return { list: pulls.filter(({ head }) => searchParams.get('head').endsWith(`:${head.ref}`)) };
  return kind === 'pulls' && { value: pulls.find(({ number }) => number === Number(name)) };
}

function graphql(hub, { query, variables = {} }, headRepository) {
  const repositoryOf = (owner) => ({
    ...{ id: `R-${owner}`, name: 'r', owner: { login: owner }, url: `https://github.com/${owner}/r` },
    ...{ viewerPermission: 'WRITE', defaultBranchRef: { name: 'main' } },
  });
  const pullOf = ({ number, headRefName, baseRefName }) => ({
    ...{ id: `P${number}`, number, url: `${HOME}/pull/${number}`, state: 'OPEN', baseRefName },
    ...{ headRefName: headRefName.replace(/.*:/, ''), isCrossRepository: headRepository !== 'o/r' },
    headRepositoryOwner: { login: headRepository.split('/')[0] },
  });
  switch (/^\s*(?:query|mutation) (\w+)/m.exec(query)?.[1]) {
    case 'UserCurrent':
      return { viewer: { login: 'me' } };
    case 'RepositoryInfo':
      return { repository: repositoryOf(variables.owner) };
    case 'PullRequestForBranch': {
      const nodes = hub.pulls.map(pullOf).filter(({ headRefName }) => headRefName === variables.headRefName);
      return { repository: { pullRequests: { nodes }, defaultBranchRef: { name: 'main' } } };
    }
    case 'PullRequestByNumber':
      return {
        repository: { pullRequest: hub.pulls.map(pullOf).find(({ number }) => number === variables.pr_number) },
      };
    case 'PullRequestCreate':
      hub.pulls.push({ ...variables.input, number: 101 + hub.pulls.length });
      return { createPullRequest: { pullRequest: { id: 'P', url: pullOf(hub.pulls.at(-1)).url } } };
    case 'CommentCreate':
      return { addComment: { commentEdge: { node: { url: `${HOME}/pull/101#issuecomment-1` } } } };
    case 'Reply':
      hub.threads.find(({ id }) => id === variables.thread).comments.push(['me', variables.body]);
      return { addPullRequestReviewThreadReply: { comment: { id: 'C' } } };
    case 'Threads':
      return { repository: { pullRequest: { reviewThreads: threadPage(hub.threads, Number(variables.after)) } } };
    default:
      return undefined;
  }
}

function threadPage(threads, start) {
  const nodes = threads.slice(start, start + 2).map(({ comments, ...rest }) => ({
    ...rest,
    comments: {
      nodes: comments.map(([login, body], index) => ({
        ...{ id: `${rest.id}-${index}`, url: `${HOME}#${rest.id}-${index}`, body, diffHunk: '@@', author: { login } },
        viewerDidAuthor: login === 'me',
        pullRequestReview: { state: 'COMMENTED', authorCanPushToRepository: WRITERS.includes(login) },
      })),
    },
  }));
  return { nodes, pageInfo: { hasNextPage: threads.length > start + 2, endCursor: String(start + 2) } };
}
