// Runs the check, and only then asks for a review. Whatever is wrong goes back to the builder.
import { execSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { input, output } from 'loopx';

const { CHECK, REVIEWER } = process.env;
if (!CHECK || !REVIEWER) throw new Error('Name the check and the reviewer with -e agents.env');

const check = spawnSync(CHECK, { shell: true, encoding: 'utf8' });
if (check.status !== 0) output({ result: `The check failed:\n${check.stdout}${check.stderr}`, goto: 'default' });

const prompt = `Review the work in this folder against the task. Read the files: do not take the builder's word.
List what must change. If nothing must, end with a line that holds only APPROVED.

The task:
${readFileSync('PROMPT.md', 'utf8')}
The builder says:
${await input()}`;

const review = execSync(REVIEWER, { input: prompt, encoding: 'utf8' }).trim();
const isApproved = review.split('\n').at(-1) === 'APPROVED';
output(
  isApproved
    ? { result: 'The check passes and the reviewer approved.', stop: true }
    : { result: review, goto: 'default' },
);
