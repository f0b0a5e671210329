import { readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit } from '../../support/product.ts';
import { commit } from '../../support/repository.ts';
import { finding, lookupTable, probe, review, reviewed } from './support.ts';

const critical = review([finding('CRITICAL', 'Overflows')]);
const foldersOf = (demo) => readdirSync(join(demo.root, '.planning/reviews/on-demand'));

describe('review code, with no plan', () => {
  it("reads the branch's diff and uncommitted work, changes nothing, and exits 1 on a CRITICAL", async () => {
    const asks = review([], [], { questions: [{ question: 'May n be text?' }] });
    const demo = reviewed({
      'review-final@critic': { ...critical, files: { 'draft.js': '' } },
      'review-final@sceptic': asks,
    });
    demo.git('switch', '-c', 'topic');
    commit(demo.root, lookupTable.files);
    commit(demo.root, { 'later.js': 'later();\n' });
    demo.write({ 'draft.js': 'draft();\n' });
    const { stdout } = expectExit(await demo.cli('review', 'code'), 1);

    expect(stdout).toMatch(/F1 \[CRITICAL] \[critic] Overflows.*May n be text\?/s);
    expect(demo.calls()[0].prompt).toMatch(/\+draft\(\).*\+later\(\).*\+ {2}return \{ 3: 6 }/s);
    expect(demo.calls()[0].prompt).not.toContain('Functions that multiply');
    expect(demo.read('draft.js')).toBe('draft();\n');
    expect(foldersOf(demo)).toEqual([expect.stringMatching(/^code-\d{8}T/)]);
    expect((await demo.status()).state).toBe('none');
  });

  it('runs probes only with --probes, and gives JSON', async () => {
    const probes = [
      probe('five', 'assert.equal(double(5), 10);'),
      probe('three', 'assert.equal(double(3), 6);', 'Three'),
    ];
    const demo = reviewed({ 'review-final@critic': review([finding('WARNING', 'Three')], probes) });
    demo.write({ ...lookupTable.files, 'test/mine.test.js': '' });
    const report = async (exitCode, ...flags) => {
      const { stdout } = expectExit(await demo.cli('review', 'code', '--json', ...flags), exitCode);
      const events = stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const { findings } = events.find(({ type }) => type === 'review_finished');
      expect(events.at(-1).message).toContain(`1 open finding, ${exitCode} blocking.`);
      return [events.some(({ purpose }) => purpose === 'tests'), ...findings.map(({ status }) => status)];
    };
    expect(await report(0)).toEqual([false, 'open']);
    expect(await report(1, '--probes')).toEqual([true, 'refuted by a probe', 'open, confirmed by a probe']);
    expect(demo.git('status', '--porcelain', '-uall')).toBe('?? src/double.js\n?? test/mine.test.js');
    expect(demo.read(`.planning/reviews/on-demand/${foldersOf(demo)[1]}/probes/test/five.test.js.txt`)).toBe(
      probes[0].content,
    );
  });

  it('fails closed, and refuses what it cannot review before that displaces the last review', async () => {
    const demo = reviewed({ 'review-final': { exit: 1 } });
    expect(expectExit(await demo.cli('review', 'code'), 1).stderr).toContain('nothing is approved');
    const traces = () => [demo.read('.git/angry-ralph/review/record.json'), demo.calls()];
    const before = traces();
    const refusals = [
      [['plan'], 'no plan here'],
      [['section', 'double'], 'no plan here'],
      [['section'], 'No section was named'],
      [['code', 'double'], '`review code` takes no name'],
      [['code', '--base', 'nowhere'], '--base nowhere names no commit'],
      [['code', '--base', 'HEAD'], 'Nothing has changed'],
    ];
    for (const [args, message] of refusals)
      expect(expectExit(await demo.cli('review', ...args), 2).stderr).toContain(message);
    expect(traces()).toEqual(before);
    expect((await demo.status()).state).toBe('none');
  });
});

describe('a review beside a pipeline', () => {
  it("uses the run's --config, and the stored plan where .planning is gone", async () => {
    const demo = reviewed({});
    const config = join(demo.stage, 'mine.yaml');
    renameSync(join(demo.stage, 'angry-ralph/config.yaml'), config);
    expectExit(await demo.run('--config', config), 0);
    rmSync(join(demo.root, '.planning'), { recursive: true });
    demo.setScript({ 'review-plan': critical });
    expect(expectExit(await demo.cli('review', 'plan'), 1).stdout).toContain('Overflows');
    expect(demo.calls().at(-1).prompt).toContain('double multiplies');
  });

  it("is the plan's review phase where the run stands there, and otherwise only reports", async () => {
    const demo = reviewed({});
    expectExit(await demo.cli('architect', 'spec.md', '--auto'), 0);
    expectExit(await demo.cli('review', 'plan'), 0);
    expect(demo.has('.ralph-state/phases/review.done')).toBe(true);
    expect(expectExit(await demo.cli('review', 'section', 'double'), 2).stderr).toContain('has not landed');
    expectExit(await demo.cli('resume'), 0);

    const before = [demo.read('.ralph-state/pipeline.json'), demo.git('rev-parse', 'HEAD'), await demo.status()];
    demo.setScript({ 'review-plan': critical, 'review-section': critical, 'review-final': critical });
    for (const args of [['plan'], ['section', 'double'], ['code']]) {
      expect(expectExit(await demo.cli('review', ...args), 1).stdout).toContain('[critic, sceptic] Overflows');
      expect(demo.calls().at(-1).prompt).toContain(args[0] === 'plan' ? 'double multiplies' : '+  return n * 2;');
    }
    expect(expectExit(await demo.cli('review', 'section', 'half'), 2).stderr).toContain('section-01-double');
    expect([demo.read('.ralph-state/pipeline.json'), demo.git('rev-parse', 'HEAD'), await demo.status()]).toEqual(
      before,
    );
    expect([...demo.calls('repair'), ...demo.calls('revise')]).toEqual([]);
  });
});
