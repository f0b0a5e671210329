import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { expectExit } from '../../support/product.ts';
import { writeFiles } from '../../support/repository.ts';
import { hasTmux, terminal } from '../../support/terminal.ts';
import { clean, finding, review } from '../reviews/support.ts';
import {
  buggy,
  cause,
  checks,
  fixed,
  priceIs,
  proposes,
  roundsDown,
  SUBJECT,
  SYMPTOM,
  showsBug,
  taxIsWrong,
  zeroIsOdd,
} from './support.ts';

const LIST = '.planning/diagnosis/hypotheses.md';
const MARKERS = ['investigate', 'diagnose', 'fix'].map((phase) => `.ralph-state/phases/${phase}.done`);
const negative = cause('Refunds change sign', checks('price', -2, -2));
const allWrong = proposes(taxIsWrong, negative, zeroIsOdd);

describe('diagnose', () => {
  it('eliminates the first hypothesis, confirms the second, and commits a reviewed fix', async () => {
    const demo = buggy({ 'hypothesize@sceptic': proposes(taxIsWrong, roundsDown, { ...negative, unobvious: true }) });
    const { stdout } = expectExit(await demo.cli('diagnose', '@src/tax.js', SYMPTOM, '--auto'), 0);

    expect(demo.steps()).toEqual(['investigate', 'hypothesize', 'hypothesize', 'green', 'review-fix', 'review-fix']);
    expect(demo.verdicts()).toEqual(['H1 eliminated', 'H2 confirmed', 'H3 eliminated', 'H4 eliminated']);
    expect(demo.read('.planning/diagnosis/case-file.md')).toMatch(/a cent too low.*Gives the price.*chore: set up/s);
    expect(demo.read(LIST)).toMatch(/H2: Prices are rounded down\s+Status: confirmed.*seen by critic and sceptic/);
    expect(demo.read(LIST)).toMatch(/Refunds change sign\s+Status: eliminated.*seen only by sceptic/);
    expect(demo.calls('green')[0].prompt).toMatch(/rounded down.*2 !== 3/s);
    expect(demo.commits()).toEqual([SUBJECT]);
    expect(demo.git('show', '--name-only', '--format=')).toBe(`src/price.js\n${showsBug.path}`);
    expect(demo.git('log', '-1')).toMatch(/Red-Green: .*price of 2\.6.*Reviewed-By: critic, sceptic/s);
    for (const report of [stdout, demo.read('.planning/diagnosis/fix-report.md')])
      expect(report).toMatch(/fix: prices.*H2: Prices are rounded down.*H1: The tax rate.*It rounds now/s);
    expect(MARKERS.map(demo.has)).toEqual([true, true, true]);
    expect(demo.has('.ralph-state/pipeline.json')).toBe(false);
    expectExit(await demo.cli('verify', 'HEAD~1..HEAD'), 0);
  });

  it('has a fix of the symptom caught by a probe, and repaired in the same commit', async () => {
    const probe = checks('price', 7.9, 8);
    const script = { green: priceIs('n === 2.6 ? 3 : Math.floor(n)'), repair: fixed };
    const demo = buggy({ ...script, 'review-fix@critic': [review([], [probe]), clean] });
    expectExit(await demo.cli('diagnose', SYMPTOM, '--auto'), 0);
    expect(demo.commits()).toEqual([SUBJECT]);
    expect(demo.committed()).toContain(probe.path);
    expect(demo.read('.planning/diagnosis/fix-report.md')).toContain('confirmed by a probe, and fixed');
  });

  it('spends no call on a cause that came without a test, once another is confirmed', async () => {
    const demo = buggy(
      { hypothesize: proposes(cause('The cache is stale'), roundsDown, zeroIsOdd) },
      { reviewers: [] },
    );
    const { stdout } = expectExit(await demo.cli('diagnose', SYMPTOM, '--auto'), 0);
    expect(demo.steps()).toEqual(['investigate', 'hypothesize', 'green', 'review-fix']);
    expect(demo.verdicts()).toEqual(['H1 undecided', 'H2 confirmed', 'H3 eliminated']);
    expect(stdout + demo.read(LIST)).not.toContain('seen only by');
  });

  it('commits nothing over an open CRITICAL', async () => {
    const demo = buggy({ 'review-fix@critic': review([finding('CRITICAL', 'Refunds round the wrong way')]) });
    expect(expectExit(await demo.cli('diagnose', SYMPTOM, '--auto'), 1).stdout).toContain('Refunds round');
    expect([demo.commits(), demo.git('status', '--porcelain')]).toEqual([[], '']);
    expect(MARKERS.map(demo.has)).toEqual([true, true, false]);
  });

  it('reports and changes nothing where no cause is confirmed, and asks for others on resume', async () => {
    const demo = buggy({ hypothesize: [allWrong, proposes(taxIsWrong, roundsDown, zeroIsOdd)] });
    const { stdout } = expectExit(await demo.cli('diagnose', SYMPTOM, '--auto', '--max-hypotheses', '2'), 1);
    expect(stdout).toMatch(/Nothing was changed.*H1: The tax rate is wrong.*eliminated/s);
    expect(demo.verdicts()).toEqual(['H1 eliminated', 'H2 eliminated']);
    expect([demo.commits(), demo.git('status', '--porcelain'), demo.calls('green')]).toEqual([[], '', []]);
    expect(MARKERS.map(demo.has)).toEqual([true, false, false]);

    expectExit(await demo.cli('resume'), 0);
    expect(demo.calls('hypothesize').at(-1).prompt).toMatch(/Tried already.*The tax rate is wrong/s);
    expect(demo.verdicts().slice(2)).toEqual(['H3 confirmed', 'H4 eliminated']);
  });

  it('takes another number of causes on resume', async () => {
    const demo = buggy({ hypothesize: allWrong });
    expectExit(await demo.cli('diagnose', SYMPTOM, '--auto', '--max-calls', '1'), 4);
    expectExit(await demo.cli('resume', '--max-calls', 'none', '--max-hypotheses', '1'), 1);
    expect(demo.verdicts()).toEqual(['H1 eliminated']);
  });

  it('interviews the user, and tests the list as they have edited it', async () => {
    const asks = { reply: { summary: 'Low.', questions: [{ question: 'Since when?' }] } };
    const demo = buggy({ investigate: asks, hypothesize: allWrong, experiment: { reply: { test: showsBug } } });
    expectExit(await demo.cli('diagnose', SYMPTOM), 3);
    demo.answer('Since Tuesday.', '.planning/questions-diagnose.md');
    expect(expectExit(await demo.cli('resume'), 3).stderr).toContain(LIST);
    expect(demo.calls('hypothesize')[0].prompt).toContain('Since Tuesday.');

    const list = demo.read(LIST);
    demo.write({ [LIST]: `${list}\n## Mine\n\n### Test: test/mine.test.js\n` });
    expect(expectExit(await demo.cli('resume'), 2).stderr).toContain('test/mine.test.js has no code');
    demo.write({ [LIST]: list.replace(/## H1.*(?=## H3)/s, '## It always rounds down\n\nTry 2.6.\n\n') });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.verdicts()).toEqual(['H4 confirmed', 'H3 eliminated']);
    expect(demo.calls('experiment')[0].prompt).toContain('Try 2.6.');
  });

  it.skipIf(!hasTmux)('offers the list at a terminal, in the editor', async () => {
    const demo = buggy({}, { reviewers: [] });
    const editor = "sed -i.old 's/tax(50), 5/tax(70), 7/'";
    const { sees, press } = terminal(demo, ['diagnose', SYMPTOM], { variables: { VISUAL: editor, EDITOR: editor } });
    await sees(/H2: Prices are rounded down.*Edit them first/s);
    press('Down', 'Enter');
    await sees(/was edited.*Edit them first/s);
    press('Enter');
    await sees(/H2 is confirmed.*exit 0/s);
    expect(demo.read(LIST)).toContain('tax(70), 7');
  });

  it('is done by a host, who passes on what the user says about the list', async () => {
    const demo = buggy({}, { reviewers: [] });
    expectExit(await demo.cli('diagnose', SYMPTOM, '--builder', 'host', '--detach'), 0);
    const next = async () => JSON.parse((await demo.cli('next', '--json')).stdout);
    const answer = async (expected, { reply, files = {} }) => {
      const request = await next();
      expect(request).toMatchObject(expected);
      if (request.workspace) writeFiles(request.workspace, files);
      expectExit(await demo.cli('reply', request.id, reply.trim ? reply : JSON.stringify(reply)), 0);
    };
    await answer({ step: 'investigate' }, { reply: { summary: 'Low.' } });
    await answer({ step: 'hypothesize' }, proposes(taxIsWrong, roundsDown, zeroIsOdd));
    await answer({ type: 'question', detail: expect.stringContaining('H2') }, { reply: 'Yes, and halves go up.' });
    expect(readFileSync((await next()).prompt_file, 'utf8')).toContain('halves go up');
    await answer({ step: 'green' }, fixed);
    await answer({ step: 'review-fix' }, clean);
    expect(await next()).toMatchObject({ type: 'end', exit_code: 0 });
    expect(demo.commits()).toEqual([SUBJECT]);
  });

  it('sends back too few causes, and has a broken test written again', async () => {
    const broken = { ...roundsDown, test: { ...showsBug, content: 'test((' } };
    const hypothesize = [proposes(zeroIsOdd), proposes(taxIsWrong, broken, zeroIsOdd)];
    const demo = buggy({ hypothesize, experiment: { reply: { test: showsBug } } }, { reviewers: [] });
    expectExit(await demo.cli('diagnose', SYMPTOM, '--auto'), 0);
    expect(demo.calls('hypothesize')[1].prompt).toContain('Give 3 or more rival causes');
    expect(demo.verdicts()).toEqual(['H1 eliminated', 'H2 undecided', 'H3 eliminated', 'H2 confirmed']);
  });

  it('repeats no call after a budget or a kill, and reopens the phase whose marker is deleted', async () => {
    const demo = buggy({ 'review-fix': [{ once: true, hang: true }, clean] }, { reviewers: [] });
    expectExit(await demo.cli('diagnose', SYMPTOM, '--auto', '--max-calls', '2'), 4);
    expect(await demo.status()).toMatchObject({ state: 'paused', kind: 'diagnose', phase: 'fix' });

    demo.write({ [MARKERS[1]]: null });
    const running = demo.cli('resume', '--max-calls', 'none');
    await demo.untilHanging();
    running.child.kill('SIGKILL');
    await running;
    expectExit(await demo.cli('diagnose', SYMPTOM), 0);
    expect(demo.steps()).toEqual(['investigate', 'hypothesize', 'hypothesize', 'green', 'review-fix', 'review-fix']);
    expect(demo.commits()).toEqual([SUBJECT]);
  });
});
