import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { expectExit, project } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { hasTmux, terminal } from '../../support/terminal.ts';
import { COMPLETE, review } from './support.ts';

const DOCS = 'docs/prompt-improver-spec';
const PLAN = `${DOCS}/artifacts/implementation_plan.md`;
const DRAFT = `${DOCS}/final-prompts/keep-notes-draft.md`;
const FINAL = `${DOCS}/final-prompts/keep-notes.md`;

const written = (criterion) => ({
  title: 'Keep notes',
  objective: 'Write notes.txt.',
  acceptance_criteria: [criterion],
  validate_commands: [`test -s 'notes.txt' && test "$HOME"`],
});
const script = {
  'prompt-plan': { reply: { name: '../Keep Notes', intent: 'Notes are kept.', outline: ['The file.'] } },
  'prompt-draft': { reply: written('It is nice.') },
  'prompt-critique': { reply: { assessment: 'Loose.', faults: [{ fault: '"Nice" cannot fail.', fix: 'Count.' }] } },
  'prompt-final': { reply: { ...written('It has one line.'), changes: ['Counted the lines.'] } },
  work: COMPLETE,
  'work-review': review('SHIP'),
};

test('it pauses twice, hears what the person edited and said, and resumes', async () => {
  const { cli, read, has, write, calls, status } = project({ script });
  expect(expectExit(await cli('prompt', 'notes, somehow'), 3).stderr).toContain(PLAN);
  expect(await status()).toMatchObject({ state: 'waiting', kind: 'prompt', phase: 'draft' });
  expect(read(`${DOCS}/artifacts/task.md`).match(/\[.\]/g)).toEqual(['[x]', '[ ]', '[ ]', '[ ]']);
  expect(has(DRAFT)).toBe(false);

  write({ [PLAN]: `${read(PLAN)}\nIn plain text only.\n` });
  expectExit(await cli('prompt', 'notes, somehow'), 3);
  expect(calls('prompt-draft')[0].prompt).toContain('In plain text only.');
  expect(read(PLAN)).toMatch(/In plain text only\..*"Nice" cannot fail\./s);
  expect([read(DRAFT).includes('It is nice.'), has(FINAL)]).toEqual([true, false]);

  const { id } = JSON.parse((await cli('next', '--json')).stdout);
  expectExit(await cli('reply', id, 'Keep it short.'), 0);
  expectExit(await cli('resume'), 0);
  expect(calls('prompt-final')[0].prompt).toMatch(/cannot fail\..*Keep it short\..*It is nice\./s);
  expect([read(FINAL).includes('- It has one line.'), has(DRAFT)]).toEqual([true, false]);
  expect(read(`${DOCS}/artifacts/walkthrough.md`)).toContain('Counted the lines.');
  expect(calls()).toHaveLength(4);
});

test.skipIf(!hasTmux)('at a terminal each pause is a question, and an edit or a remark is heard', async () => {
  const demo = project({ script });
  const tty = terminal(demo, ['prompt', 'notes, somehow']);
  await tty.sees(/Review the plan in[\s\S]*Something else/);
  expect(demo.steps()).toEqual(['prompt-plan']);
  demo.write({ [PLAN]: `${demo.read(PLAN)}\nIn plain text only.\n` });
  tty.press('Enter');

  await tty.sees(/Review the draft in[\s\S]*Something else/);
  expect(demo.calls('prompt-draft')[0].prompt).toContain('In plain text only.');
  tty.press('Down', 'Enter');
  await tty.sees(/Your answer/);
  tty.press('Keep it short.', 'Enter');

  expect(await tty.sees(/exit 0/)).toContain('angry-ralph work');
  expect(demo.calls('prompt-final')[0].prompt).toContain('Keep it short.');
});

test('--auto goes through, overwrites no earlier prompt, and prints a work command that runs', async () => {
  const root = folder({ 'idea.md': '<user_prompt>\nnotes, somehow\n</user_prompt>\n', [FINAL]: 'An earlier one.\n' });
  const { cli, calls, read } = project({ script, root });
  const { stdout } = expectExit(await cli('prompt', '@idea.md', '--auto'), 0);
  expect(calls()[0].prompt).toContain('```text\nnotes, somehow\n```');
  expect(read(FINAL)).toBe('An earlier one.\n');

  const command = stdout.trim().split('\n').at(-1);
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${command}`], { encoding: 'utf8' }).trim();
  const { stderr } = expectExit(await cli(...words.split('\n').slice(1)), 0);
  expect(stderr).toContain('validation passed');
  expect(calls('work')[0].prompt).toContain('It has one line.');
});

test('a prompt without criteria is not accepted, and an empty idea is refused', async () => {
  const { cli, has } = project({ script: { ...script, 'prompt-draft': { reply: written(' ') } } });
  expect(expectExit(await cli('prompt', '<user_prompt> </user_prompt>'), 2).stderr).toContain('empty');
  expect(expectExit(await cli('prompt', 'notes', '--auto'), 1).stderr).toContain('at least one criterion');
  expect(has(DRAFT)).toBe(false);
});
