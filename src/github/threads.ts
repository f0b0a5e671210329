import { z } from 'zod';
import type { GitHub } from './api.ts';

/** Ends each of our answers, which are posted under the user's own login. */
const MARK = '<!-- angry-ralph -->';

const THREADS = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 50, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved path line originalLine comments(last: 100) { nodes {
      id url body diffHunk viewerDidAuthor author { login } pullRequestReview { state authorCanPushToRepository }
    } } }
  } } }
}`;
const REPLY = `mutation Reply($thread: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $thread, body: $body }) { comment { id } }
}`;

const commentSchema = z.object({
  id: z.string(),
  url: z.string(),
  body: z.string(),
  diffHunk: z.string(),
  viewerDidAuthor: z.boolean(),
  author: z.object({ login: z.string() }).nullable(),
  pullRequestReview: z.object({ state: z.string(), authorCanPushToRepository: z.boolean() }).nullable(),
});
const threadSchema = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  originalLine: z.number().nullable(),
  comments: z.object({ nodes: z.array(commentSchema) }),
});
const pageSchema = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(threadSchema),
});
const answerSchema = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: pageSchema }) }) });

export type Comment = z.output<typeof commentSchema>;

/** An unresolved thread that waits for an answer to `last`. It holds only the comments that count. */
export interface Thread {
  id: string;
  file: string;
  line: number | null;
  comments: Comment[];
  last: Comment;
}

/** Only comments by the user or by someone who can push count. For any other comment, only its URL is returned. */
export async function listThreads(github: GitHub, number: number): Promise<{ open: Thread[]; ignored: string[] }> {
  const open: Thread[] = [];
  const ignored: string[] = [];
  let after: string | null = null;
  let hasMore = true;
  while (hasMore) {
    const variables: object = { owner: github.owner, name: github.name, number, after };
    const page = (await github.graphql(THREADS, variables, answerSchema)).repository.pullRequest.reviewThreads;
    hasMore = page.pageInfo.hasNextPage;
    after = page.pageInfo.endCursor;
    for (const { id, path, line, originalLine, comments } of page.nodes.filter(({ isResolved }) => !isResolved)) {
      // The user's own drafts are listed too.
      const sent = comments.nodes.filter(({ pullRequestReview }) => pullRequestReview?.state !== 'PENDING');
      const counted = sent.filter(
        (comment) => comment.viewerDidAuthor || comment.pullRequestReview?.authorCanPushToRepository,
      );
      const isAnswer = (comment: Comment) => comment.body.trimEnd().endsWith(MARK);
      ignored.push(...sent.filter((comment) => !counted.includes(comment) && !isAnswer(comment)).map(({ url }) => url));
      const last = counted.at(-1);
      if (last && !isAnswer(last)) open.push({ id, file: path, line: line ?? originalLine, comments: counted, last });
    }
  }
  return { open, ignored };
}

export async function replyTo(github: GitHub, { id }: Thread, markdown: string): Promise<void> {
  await github.graphql(REPLY, { thread: id, body: `${markdown}\n\n${MARK}` }, z.unknown());
}
