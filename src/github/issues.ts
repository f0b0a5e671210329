import { z } from 'zod';
import { type GitHub, GitHubError } from './api.ts';

const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  user: z.object({ login: z.string() }).nullable(),
  author_association: z.string().optional(),
  pull_request: z.unknown().optional(),
});

export type Issue = z.output<typeof issueSchema>;

/** The open ones, oldest first. */
export async function listLabelled(github: GitHub, label: string): Promise<Issue[]> {
  const query = new URLSearchParams({ labels: label, state: 'open', sort: 'created', direction: 'asc' });
  return (await github.list(`issues?${query}`, issueSchema)).filter(({ pull_request }) => !pull_request);
}

/** A member or a collaborator may have only read access, so GitHub is asked. GitHub only answers callers who can push. */
export async function isByWriter(github: GitHub, { user, author_association }: Issue): Promise<boolean> {
  if (!user) return false;
  if (author_association === 'OWNER') return true;
  try {
    const path = `collaborators/${encodeURIComponent(user.login)}/permission`;
    return ['admin', 'write'].includes((await github.get(path, z.object({ permission: z.string() }))).permission);
  } catch (error) {
    if (error instanceof GitHubError && [403, 404].includes(error.status)) return false;
    throw error;
  }
}

/** The address of a pull request, open or closed, whose head is `owner:branch`. */
export async function findPullRequest(github: GitHub, head: string): Promise<string | undefined> {
  const query = new URLSearchParams({ head, state: 'all' });
  return (await github.get(`pulls?${query}`, z.array(z.object({ html_url: z.string() }))))[0]?.html_url;
}
