import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { angryRalph, expectExit, project } from '../../support/product.ts';
import { folder, writeFiles } from '../../support/repository.ts';
import { disputes, rules } from '../reviews/support.ts';
import { buggy, checks, fixed, priceIs, red, SUBJECT, SYMPTOM, showsBug } from './support.ts';

describe('fix', () => {
  it('makes one commit of a failing test and its fix, which verify replays', async () => {
    const demo = buggy();
    demo.write({ 'logs/crash report.txt': 'Charged 2, expected 3\n' });
    const args = ['fix', '@crash report.txt', '@../src', SYMPTOM];
    const { stdout } = expectExit(await angryRalph(join(demo.root, 'logs'), args, demo), 0);

    expect(demo.steps()).toEqual(['red', 'green']);
    expect(demo.calls('red')[0].prompt).toMatch(/logs\/crash report\.txt.*Charged 2.*### src.*a cent too low/s);
    expect(demo.commits()).toEqual([SUBJECT]);
    expect(demo.git('show', '--name-only', '--format=')).toBe(`src/price.js\n${showsBug.path}`);
    expect(demo.git('log', '-1')).toContain(`Ralph-Red-Green: ${showsBug.path} > price of 2.6`);
    expect(demo.git('status', '--porcelain')).toBe('?? logs/');
    expect(stdout).toContain('It rounds now.');
    expect(stdout).not.toContain('{{');
    expect(await demo.status()).toMatchObject({ state: 'complete', kind: 'fix' });
    expectExit(await demo.cli('verify', 'HEAD~1..HEAD'), 0);
  });

  it('takes what is wrong from stdin', async () => {
    const demo = buggy();
    expectExit(await angryRalph(demo.root, ['fix', '-'], { env: demo.env, input: `${SYMPTOM}\n` }), 0);
    expect(demo.commits()).toEqual([SUBJECT]);
  });

  it('quotes in the commit a report that is too long for its subject', async () => {
    const demo = buggy();
    expectExit(
      await demo.cli('fix', 'Prices are a cent too low. A basket of 2.6 is charged as 2, and should be 3.'),
      0,
    );
    expect(demo.git('log', '-1', '--format=%B')).toMatch(
      /^fix: prices are a cent too low\n\n> Prices are .*\n> .*be 3\.\n\n.+\n\nRalph-Run: /,
    );
  });

  it('commits nothing without a test that fails first and passes after, and has more tries on resume', async () => {
    const passing = checks('price', 4, 4);
    const fixedEarly = { files: { ...red.files, ...fixed.files } };
    const redTries = [{ files: { [passing.path]: passing.content } }, fixedEarly, priceIs('Math.floor(n)')];
    const demo = buggy({ red: redTries, green: [priceIs('Math.ceil(n) + 1'), fixed] });
    expectExit(await demo.cli('fix', SYMPTOM, '--auto', '--max-tdd-iterations', '2'), 1);
    expect([demo.commits(), demo.git('status', '--porcelain')]).toEqual([[], '']);

    expectExit(await demo.cli('resume'), 0);
    expect(demo.steps()).toEqual(['red', 'red', 'red', 'green', 'green']);
    expect(demo.commits()).toEqual([SUBJECT]);
  });

  it('commits nothing where a dispute leaves no test of a bug', async () => {
    const passing = checks('price', 4, 4);
    const withdrawn = { files: { [showsBug.path]: null, [passing.path]: passing.content } };
    const script = {
      red: [red, withdrawn],
      green: [disputes('price of 2.6'), {}],
      judge: rules(true, 'It is meant so.'),
    };
    const demo = buggy(script);
    expect(expectExit(await demo.cli('fix', SYMPTOM, '--auto'), 1).stderr).toContain('It is meant so.');
    expect(demo.commits()).toEqual([]);
  });

  it("leaves a waiting pipeline and its answers alone, and takes a blocked builder's question to the user", async () => {
    const asks = { reply: { summary: 'Functions.', questions: [{ question: 'Whole numbers only?' }] } };
    const demo = buggy({ decompose: asks, red: [{ reply: { status: 'blocked', summary: 'Which price?' } }, red] });
    expectExit(await demo.cli('spec.md'), 3);
    demo.answer('Any number.');
    const files = [
      '.ralph-state/pipeline.json',
      '.ralph-state/events.jsonl',
      '.ralph-state/loop.md',
      '.planning/questions.md',
    ];
    const before = [files.map(demo.read), await demo.status()];

    expect(expectExit(await demo.cli('fix', SYMPTOM), 3).stderr).toMatch(/Which price\?.*questions-fix\.md/s);
    demo.answer('That of 2.6.', '.planning/questions-fix.md');
    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('red')[1].prompt).toContain('That of 2.6.');
    expect([files.map(demo.read), await demo.status()]).toEqual(before);
  });

  it('does not stand in the way of a later run, once it has failed', async () => {
    const demo = buggy({ red: {} });
    expectExit(await demo.cli('fix', SYMPTOM, '--auto', '--max-tdd-iterations', '1'), 1);
    expect(await demo.status()).toMatchObject({ state: 'failed', kind: 'fix' });
    expectExit(await demo.run(), 0);
    expect(await demo.status()).toMatchObject({ state: 'complete', kind: 'pipeline' });
  });

  it('runs detached, holds the lock, is cancelled, and goes on when it is typed again', async () => {
    const demo = buggy({ green: [{ once: true, hang: true, ...priceIs('0') }, fixed] });
    expectExit(await demo.cli('fix', SYMPTOM, '--detach'), 0);
    await demo.untilHanging();
    expect(await demo.status()).toMatchObject({ state: 'running', kind: 'fix' });
    expectExit(await demo.cli('fix', 'Something else'), 2);
    expectExit(await demo.cli('cancel'), 0);
    expect(demo.git('status', '--porcelain')).toBe('');

    expectExit(await demo.cli('fix', SYMPTOM), 0);
    expect(demo.steps()).toEqual(['red', 'green', 'green']);
  });

  it('is done by a host, step by step', async () => {
    const demo = buggy();
    expectExit(await demo.cli('fix', SYMPTOM, '--builder', 'host', '--detach'), 0);
    const next = async () => JSON.parse((await demo.cli('next', '--json')).stdout);
    for (const [step, { files }] of Object.entries({ red, green: fixed })) {
      const request = await next();
      expect(request).toMatchObject({ type: 'request', step });
      writeFiles(request.workspace, files);
      expectExit(await demo.cli('reply', request.id, '{"status":"done"}'), 0);
    }
    expect(await next()).toMatchObject({ type: 'end', exit_code: 0 });
    expect(demo.commits()).toEqual([SUBJECT]);
  });

  it('refuses bad input before any call', async () => {
    const demo = project({ config: { test: undefined } });
    demo.write({ 'shot.png': '\0\0\0' });
    const refusals = [
      [['fix'], 'needs to be told what is wrong'],
      [['diagnose', '@spec.md', ' '], 'needs to be told what is wrong'],
      [['fix', '@gone.log', SYMPTOM], 'gone.log does not exist'],
      [['fix', '@shot.png', SYMPTOM], 'binary file'],
      [['fix', '@mentions are lost'], 'No test command is known'],
      [['fix', SYMPTOM, '--cwd', folder()], 'not in a git repository'],
      [['diagnose', SYMPTOM, '--max-hypotheses', '0'], '1 or more'],
      [['diagnose', SYMPTOM, '--test', 'true'], 'no per-test results'],
    ];
    for (const [args, message] of refusals) expect(expectExit(await demo.cli(...args), 2).stderr).toContain(message);
    expect(demo.calls()).toEqual([]);
  });
});
