import { z } from 'zod';
import { UsageError } from '../../system/errors.ts';
import { parseJson } from '../../system/files.ts';
import { describeOutput, runProcess } from '../../system/process.ts';
import { which } from '../../system/which.ts';
import { copyOf, type SpecFile } from './spec.ts';

const DEADLINE_MS = 60_000;
const issueSchema = z.object({ title: z.string(), body: z.string().nullish() });

interface Issue {
  /** The name to show, which also identifies the issue in later commands. */
  name: string;
  args: string[];
}

/** `12`, `#12`, `owner/repo#12`, or the issue's address. */
export function parseIssue(typed: string): Issue | undefined {
  const [address, host, path, number] = /^https?:\/\/([\w.:-]+)\/([\w.-]+\/[\w.-]+)\/issues\/(\d+)/.exec(typed) ?? [];
  if (address) return { name: `${host === 'github.com' ? '' : `${host}/`}${path}#${number}`, args: [address] };
  const [, repository, own] = /^(?:(\w[\w.-]*\/[\w.-]+)?#)?(\d+)$/.exec(typed) ?? [];
  if (!own) return undefined;
  return { name: `${repository ?? ''}#${own}`, args: repository ? [own, '--repo', repository] : [own] };
}

/** Fetches the title and the body. The comments are left out, since anyone may write one. */
export async function fetchIssue({ name, args }: Issue, cwd: string): Promise<SpecFile> {
  if (!which('gh')) {
    throw new UsageError(
      `Reading the issue ${name} needs gh, the GitHub CLI, which is not on the PATH.`,
      'Install it from https://cli.github.com, or save the issue as a file.',
    );
  }
  const chunks: Buffer[] = [];
  const ran = await runProcess({
    command: 'gh',
    args: ['issue', 'view', ...args, '--json', 'title,body'],
    cwd,
    // Colours that the user has forced would get into the JSON.
    env: { ...process.env, GH_PROMPT_DISABLED: '1', CLICOLOR_FORCE: '0', GH_FORCE_TTY: '' },
    deadlineMs: DEADLINE_MS,
    onStdout: (chunk) => chunks.push(chunk),
  });
  const { data: issue } = issueSchema.safeParse(parseJson(Buffer.concat(chunks).toString()));
  if (ran.exitCode === 0 && issue) return copyOf(name, `# ${issue.title}\n\n${issue.body ?? ''}`);
  const said = describeOutput(ran, 400);
  throw new UsageError(`gh could not read the issue ${name}. ${said}`, 'Check its number, and `gh auth status`.');
}
