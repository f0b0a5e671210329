import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import {
  angryRalph,
  BASE_FILES,
  DEFAULT_FLOW,
  expectExit,
  feature,
  honestScript,
  implementation,
  project,
  until,
} from '../../support/product.ts';
import { folder, git, repository, writeFiles } from '../../support/repository.ts';

const double = feature('double');
const HONEST = honestScript([double]);

async function hosted(options, ...flags) {
  const demo = project(options);
  onTestFinished(() => demo.cli('cancel'));
  expectExit(await demo.cli('spec.md', '--detach', ...flags), 0);
  const next = async () => {
    const found = JSON.parse(expectExit(await demo.cli('next', '--json'), 0).stdout);
    return found.type === 'working' ? next() : found;
  };
  const reply = (id, value) => angryRalph(demo.root, ['reply', id], { env: demo.env, input: JSON.stringify(value) });
  /** Does the steps honestly, until `last` is asked for or there is no request. */
  const serve = async (last) => {
    const request = await next();
    if (request.type !== 'request' || request.step === last) return request;
    const { files = {}, reply: given } = HONEST[request.step] ?? HONEST[`${request.step}:double`] ?? {};
    writeFiles(request.workspace, files);
    expectExit(await reply(request.id, given ?? { status: 'done', findings: [], scenarios: [] }), 0);
    return serve(last);
  };
  return { demo, next, reply, serve };
}

describe('the host agent', () => {
  it('takes a spec to a commit through next and reply', async () => {
    const { demo, next, reply, serve } = await hosted({ config: DEFAULT_FLOW }, '--builder', 'host');
    const first = await next();
    expect(first).toMatchObject({ step: 'decompose', schema: { type: 'object' } });
    expect(first.workspace).not.toContain(demo.root);
    expect(readFileSync(first.prompt_file, 'utf8')).toContain('Functions that multiply.');
    expect(await next()).toEqual(first);
    expect((await demo.cli('status')).stdout).toMatch(/Now: +decompose: host \(.*waiting for the host agent/s);
    expect((await demo.cli('next')).stdout).toContain(`angry-ralph reply ${first.id}`);

    expect(expectExit(await reply(first.id, { units: 3 }), 2).stderr).toMatch(/does not fit[\s\S]*units/);
    const unwritten = expectExit(await demo.cli('reply', first.id, '--file', first.reply_file), 2);
    expect(unwritten.stderr).toMatch(/does not exist\.\s+Write the reply there/);
    const file = join(folder({ 'reply.json': JSON.stringify(HONEST.decompose.reply) }), 'reply.json');
    expectExit(await demo.cli('reply', first.id, '--file', file), 0);
    expect(expectExit(await reply(first.id, HONEST.decompose.reply), 2).stderr).toContain('stale');

    expect(await serve()).toMatchObject({ type: 'end', state: 'complete', exit_code: 0 });
    expect(demo.commits()).toEqual(['feat(section-01): double']);
  });

  it('has no deadline, and keeps its id and its work when the engine dies', async () => {
    const { demo, next, reply, serve } = await hosted({}, '--builder', 'host', '--hard-timeout-seconds', '0.01');
    const request = await serve('green');
    writeFiles(request.workspace, double.green.files);
    process.kill((await demo.status()).pid, 'SIGKILL');
    await until(async () => (await demo.status()).state === 'interrupted');

    expect(await next()).toMatchObject({ id: request.id, prompt_file: request.prompt_file });
    expectExit(await reply(request.id, { status: 'done' }), 0);
    expect(await serve('green')).toMatchObject({ type: 'end', exit_code: 0 });
  });

  it('says that a number beyond the options was taken as it stands', async () => {
    const questions = [{ question: 'How many retries?', options: ['None', 'Three'] }];
    const demo = project({ script: { decompose: { reply: { ...HONEST.decompose.reply, questions } } } });
    expectExit(await demo.cli('spec.md'), 3);
    const [, id] = /## Question (\S+)/.exec(demo.read('.planning/questions.md'));
    expect(expectExit(await demo.cli('reply', id, '7'), 0).stdout).toContain('your own words, not an option: "7"');
  });

  it('reviews beside a spawned builder, and relays a question', async () => {
    const questions = [{ question: 'Which numbers?', options: ['Integers', 'Any'] }];
    const decompose = [{ reply: { ...HONEST.decompose.reply, questions } }, HONEST.decompose];
    const { demo, next, serve } = await hosted({ script: { decompose } }, '--reviewers', 'host');
    const question = await next();
    expect(question).toMatchObject({ type: 'question', question: 'Which numbers?', options: ['Integers', 'Any'] });
    const replied = await angryRalph(demo.root, ['reply', question.id, '-'], { env: demo.env, input: '2\n' });
    expect(expectExit(replied, 0).stdout).toContain('Accepted as the option "Any".');
    expect(await next()).toMatchObject({ step: 'review-plan', access: 'read' });
    expect(await serve()).toMatchObject({ type: 'end', exit_code: 0 });
    expect(demo.calls('plan')[0].prompt).toContain('answered: Any');
    expect((await demo.status()).review_tier).toBe('partial');
  });

  it('is not started again by next after cancel', async () => {
    const { demo, next } = await hosted({}, '--builder', 'host');
    await next();
    expectExit(await demo.cli('cancel'), 0);
    expect(await next()).toMatchObject({ type: 'end', exit_code: 143 });
  });

  it('is not started again by next after Ctrl-C', async () => {
    const { demo, next } = await hosted({}, '--builder', 'host');
    await next();
    process.kill((await demo.status()).pid, 'SIGINT');
    await until(async () => (await demo.status()).state === 'interrupted');
    expect(await next()).toMatchObject({ type: 'end', exit_code: 130 });
  });

  it('is told once, by next, of an edit that was undone', async () => {
    const { demo, next, reply, serve } = await hosted({}, '--builder', 'host');
    const first = await next();
    writeFiles(first.workspace, { 'mine.txt': 'Written meanwhile.\n' });
    expectExit(await reply(first.id, HONEST.decompose.reply), 0);
    expect((await next()).warnings).toEqual([expect.stringContaining('mine.txt')]);
    expect((await demo.cli('next')).stdout).toMatch(/^Request:.*\nWarning for the user: .*mine\.txt/s);
    expect((await serve('review-plan')).warnings).toEqual([]);
  });

  it('learns from cancel and status where the unfinished work went', async () => {
    const { demo, serve } = await hosted({}, '--builder', 'host');
    writeFiles((await serve('red')).workspace, { 'mine.txt': 'Written meanwhile.\n' });
    const [, ref] = /git show (\S+)/.exec(expectExit(await demo.cli('cancel'), 0).stdout);
    expect(demo.git('show', `${ref}:mine.txt`)).toBe('Written meanwhile.');
    expect((await demo.cli('status')).stdout).toContain(ref);
  });

  it('leaves a cancelled fix behind once the pipeline has run, and status --kind still finds it', async () => {
    const demo = project();
    expectExit(await demo.run('--max-calls', '2'), 4);
    expectExit(await demo.cli('fix', 'it is wrong', '--builder', 'host', '--detach'), 0);
    expectExit(await demo.cli('cancel'), 0);
    expect(await demo.status()).toMatchObject({ kind: 'fix' });
    expectExit(await demo.cli('resume', '--kind', 'pipeline', '--max-calls', 'none'), 0);
    expect(await demo.status()).toMatchObject({ kind: 'pipeline', state: 'complete' });
    const { stdout } = await demo.cli('status', '--kind', 'fix', '--json');
    expect(JSON.parse(stdout)).toMatchObject({ kind: 'fix', state: 'interrupted' });
  });

  it('hears from --detach why a run could not start', async () => {
    expect(expectExit(await project().cli('missing.md', '--detach'), 2).stderr).toContain('missing.md');
  });
});

describe('a recording', () => {
  it('may lie in the repository, where it is whole after a resume and in no commit', async () => {
    const demo = project();
    const paused = expectExit(await demo.run('--record', 'calls', '--max-calls', '4'), 4);
    const resumed = expectExit(await demo.cli('resume', '--max-calls', 'none'), 0);
    expect(paused.stderr + resumed.stderr).not.toContain('warning:');
    expect(demo.git('status', '--short')).toBe('?? calls/');

    const again = repository(BASE_FILES);
    expectExit(await angryRalph(again, ['spec.md', '--auto', '--replay', join(demo.root, 'calls')]), 0);
    expect(git(again, 'rev-parse', 'HEAD^{tree}')).toBe(demo.git('rev-parse', 'HEAD^{tree}'));
  });

  it('plays back through the real gates, with no agent', async () => {
    const recording = folder();
    const wrong = { files: { [double.source]: implementation('double', '5'), 'logo.bin': '\0\u00ff' } };
    const demo = project({
      config: { reviewers: ['critic'], ...DEFAULT_FLOW },
      script: { 'green:double': [wrong, double.green] },
    });
    expectExit(await demo.run('--record', recording), 0);
    const replay = (root) => angryRalph(root, ['spec.md', '--auto', '--replay', recording]);

    const again = repository(BASE_FILES);
    expect(expectExit(await replay(again), 0).stderr).toMatch(/replies are recorded[\s\S]*refused by the gates/);
    expect(git(again, 'rev-parse', 'HEAD^{tree}')).toBe(demo.git('rev-parse', 'HEAD^{tree}'));

    rmSync(
      join(
        recording,
        readdirSync(recording).find((name) => /^green.*\.2\.patch$/.test(name)),
      ),
    );
    const tampered = repository(BASE_FILES);
    expect(expectExit(await replay(tampered), 2).stderr).toContain('has no call green');
    expect(git(tampered, 'rev-list', '--count', 'HEAD')).toBe('1');
    expectExit(await angryRalph(tampered, ['resume', '--record', folder()], demo), 0);
  });
});
