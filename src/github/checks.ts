import { z } from 'zod';
import { printable } from '../system/text.ts';
import { type GitHub, GitHubError } from './api.ts';

const MAX_LOG_LENGTH = 20_000;
const PASSING = ['success', 'neutral', 'skipped'];
const FAILING = ['failure', 'error', 'timed_out'];

const text = z.string().nullish();
const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: text,
  details_url: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text }).nullish(),
});
const statusSchema = z.object({ context: z.string(), state: z.string(), description: text });

export interface Check {
  name: string;
  /** `stopped`: it was cancelled, or waits for an approval, which no change of the code would fix. */
  state: 'passed' | 'failed' | 'pending' | 'stopped';
  said: string;
  /** Its job in GitHub Actions, which has a log. */
  job?: number;
}

/** Check runs and commit statuses. The workflow that we run in is left out, or we would wait for ourselves. */
export async function listChecks(github: GitHub, commit: string): Promise<Check[]> {
  const runs = await github.list(`commits/${commit}/check-runs`, runSchema, 'check_runs');
  const statuses = await github.list(`commits/${commit}/status`, statusSchema, 'statuses');
  return [
    ...runs
      .filter(({ details_url }) => !details_url?.includes(`/actions/runs/${process.env.GITHUB_RUN_ID}/`))
      .map(({ id, name, conclusion, app, output }) => ({
        name,
        state: stateOf(conclusion ?? 'pending'),
        said: [output?.title, output?.summary, output?.text].filter(Boolean).join('\n\n'),
        job: app?.slug === 'github-actions' ? id : undefined,
      })),
    ...statuses.map(({ context, state, description }) => ({
      name: context,
      state: stateOf(state),
      said: description ?? '',
    })),
  ];
}

/** What the check said, and its log up to the last error, since only the clean-up follows that. */
export async function readFailure(github: GitHub, { said, job }: Check): Promise<string> {
  const log = job ? await github.text(`actions/jobs/${job}/logs`).catch(unlessExpired) : '';
  const plain = printable(log).replace(/^\S?\d{4}-[\d-]+T[\d:.]+Z /gm, '');
  const upToError = /^[\s\S]*##\[error\].*/.exec(plain)?.[0] ?? plain;
  return [said.slice(0, MAX_LOG_LENGTH), upToError.slice(-MAX_LOG_LENGTH)].filter(Boolean).join('\n\n');
}

function unlessExpired(error: unknown): string {
  if (error instanceof GitHubError) return `(Its log could not be read: ${error.message})`;
  throw error;
}

function stateOf(word: string): Check['state'] {
  if (word === 'pending') return word;
  if (PASSING.includes(word)) return 'passed';
  return FAILING.includes(word) ? 'failed' : 'stopped';
}
