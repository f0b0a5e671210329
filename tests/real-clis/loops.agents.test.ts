import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { angryRalph, expectExit } from '../support/product.ts';
import { folder, git, repository } from '../support/repository.ts';
import { startClis } from './support/clis.ts';

/** Each call to the model takes the next of these moves. */
async function modelThatDoes(...moves) {
  const clis = await startClis(() => moves.shift());
  onTestFinished(() => clis.close());
  return clis;
}

test('loop runs through the real claude, with no repository', async () => {
  const prompt = 'Say "it\'s" in `a.txt`, not $(whoami) or $HOME.\n\nThen in b.txt.';
  const { env, calls } = await modelThatDoes(
    { files: { 'a.txt': "it's\n" }, reply: 'One is done. I will print <promise>TASK_COMPLETE</promise> later.' },
    { reply: '<promise>TASK_COMPLETE</promise>' },
    { shell: 'cp a.txt b.txt', reply: 'Both are done.\n\n<promise>TASK_COMPLETE</promise>' },
  );
  const root = folder();
  expectExit(await angryRalph(root, ['loop', prompt, '--validate-cmd', 'cmp a.txt b.txt'], { env }), 0);

  expect(calls.map(({ cli, schema }) => [cli, schema])).toEqual(Array(3).fill(['claude', undefined]));
  for (const call of calls) expect(call.prompt.slice(0, prompt.length)).toBe(prompt);
  expect(JSON.stringify(calls[2].inView)).not.toContain('One is done.');
  expect(readFileSync(join(root, 'b.txt'), 'utf8')).toBe("it's\n");
});

test('work picks the real codex, whose review cannot write', async () => {
  const complete = { status: 'COMPLETE', assessment: 'Written.', evidence: ['cat shows it'] };
  const { env, calls } = await modelThatDoes(
    { files: { 'src/hello.txt': 'helo\n' }, reply: complete },
    { shell: 'touch meddled', reply: { decision: 'REVISE', feedback: 'Spell it right.', evidence: ['It says helo'] } },
    { shell: 'echo hello > src/hello.txt', reply: complete },
    { reply: { decision: 'SHIP', evidence: ['It says hello'] } },
  );
  const root = repository({ 'README.md': '# Hello\n' });
  const flags = ['--progress-scope', 'src', '--validate-cmd', 'test -s src/hello.txt', '--model', 'gpt-6-sol'];
  const { stderr } = expectExit(await angryRalph(root, ['work', 'Greet.', ...flags], { env }), 0);

  expect(calls.map(({ cli, model }) => `${cli} ${model}`)).toEqual(Array(4).fill('codex gpt-6-sol'));
  expect(calls.map(({ schema }) => schema.required[0])).toEqual(['status', 'decision', 'status', 'decision']);
  expect(calls[2].prompt).toContain('Spell it right.');
  expect(stderr).not.toContain('read-only step');
  expect(git(root, 'status', '--short')).toBe('?? src/');
  const transcript = readFileSync(join(root, '.codex/ralph-loop/codex/iteration-2-work-attempt-1.jsonl'), 'utf8');
  const events = transcript
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ type }) => type)).toContain('turn.completed');
});
