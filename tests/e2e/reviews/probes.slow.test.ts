import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, testFile } from '../../support/product.ts';
import { commit, folder } from '../../support/repository.ts';
import { clean, double, finding, lookupTable, MINUTES, probe, review, reviewed, writes } from './support.ts';

const five = (claim = null) => probe('five', 'assert.equal(double(5), 10);', claim);

describe('a probe that fails', () => {
  it('catches a lookup table with no finding listed, is frozen, and stays in the suite', async () => {
    const weakened = { files: { 'test/five.test.js': probe('five', 'assert.equal(double(3), 6);').content } };
    const demo = reviewed({
      'green:double': lookupTable,
      'review-section@critic': [review([], [five()]), clean],
      repair: [weakened, writes('n * 2')],
    });
    const { stdout } = expectExit(await demo.run(), 0);

    expect(demo.calls('repair')[0].prompt).toContain('undefined !== 10');
    expect(demo.calls('repair')[1].prompt).toContain('[frozen/');
    expect(demo.commits()).toEqual(['feat(section-01): double']);
    expect(demo.git('show', 'HEAD:src/double.js')).toContain('n * 2');
    expect(demo.git('show', 'HEAD:test/five.test.js')).toBe(five().content.trimEnd());
    expect(demo.git('log', '-1')).toContain('Ralph-Probe: test/five.test.js > probe five');
    expect(stdout).toContain('1 confirmed by a probe, and fixed');
  });

  it('gets its repair in the last round, even as an INFO', async () => {
    const demo = reviewed({
      'green:double': lookupTable,
      'review-section@critic': review([finding('INFO', 'Only knows 3')], [five('Only knows 3')]),
      repair: writes('n * 2'),
    });
    expectExit(await demo.run('--max-section-review-iterations', '1'), 0);
    expect(demo.committed()).toContain('test/five.test.js');
  });

  it('is not reopened by a reviewer that sends it again once it passes', async () => {
    const again = review([finding('CRITICAL', 'Only knows 3')], [five('Only knows 3')]);
    const demo = reviewed({ 'green:double': lookupTable, 'review-section': again, repair: writes('n * 2') });
    expectExit(await demo.run(), 0);
    expect(demo.fates()).toEqual(['confirmed by a probe, and fixed']);
    expect(demo.committed().filter((path) => path.startsWith('test/'))).toEqual([double.test, 'test/five.test.js']);
  });

  it('cannot be dismissed, and holds the commit back until a later repair passes it', async () => {
    const dismissal = {
      reply: { status: 'done', decisions: [{ finding: 'F1', action: 'dismissed', reason: 'Rare.' }] },
    };
    const script = { 'green:double': lookupTable, 'review-section@critic': [review([], [five()]), clean] };
    const demo = reviewed({ ...script, repair: dismissal });
    expectExit(await demo.run('--max-tdd-iterations', '1'), 1);
    expect(demo.commits()).toEqual([]);
    expect(demo.git('status', '--porcelain')).toBe('');

    demo.setScript({ ...script, repair: writes('n * 2') });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.committed()).toContain('test/five.test.js');
  });

  it('keeps both, where two reviewers chose one file name', async () => {
    const seven = probe('five', 'assert.equal(double(7), 14);');
    const demo = reviewed({
      'green:double': lookupTable,
      'review-section@critic': [review([], [five()]), clean],
      'review-section@sceptic': [review([], [seven]), clean],
      repair: writes('n * 2'),
    });
    expectExit(await demo.run(), 0);
    expect(demo.committed()).toEqual(expect.arrayContaining(['test/five.test.js', 'test/five_2.test.js']));
  });
});

describe('a probe that passes', () => {
  it('refutes a finding that both reviewers made, at no repair, and is not kept', async () => {
    const claim = finding('CRITICAL', 'Wrong for five');
    const demo = reviewed({
      'review-section@critic': review([claim], [five(claim.title)]),
      'review-section@sceptic': review([claim]),
    });
    expectExit(await demo.run(), 0);
    expect(demo.calls('repair')).toEqual([]);
    expect(demo.rounds()).toHaveLength(1);
    expect(demo.has('test/five.test.js')).toBe(false);
    expect(demo.committed()).not.toContain('test/five.test.js');
    expect(demo.read(`${MINUTES}/review-1.md`)).toMatch(/F1 \[CRITICAL] \[critic, sceptic].*refuted by a probe/s);
  });
});

describe('a probe that proves nothing', () => {
  it('leaves its finding an opinion, and spoils no other probe', async () => {
    const marks = folder();
    const flaky = `const { existsSync, writeFileSync } = process.getBuiltinModule('fs');
      const mark = ${JSON.stringify(join(marks, 'mark'))}; const isAgain = existsSync(mark);
      writeFileSync(mark, ''); assert.equal(double(3), isAgain ? 6 : 7);`;
    const useless = {
      syntax: { content: 'test((' },
      nameless: {
        content: "import { double } from '../src/double.js';\nif (double(5) !== 10) throw new Error('no');\n",
      },
      hollow: probe('hollow', 'assert.ok(true);'),
      doomed: probe('doomed', "assert.fail('trust me');"),
      smoke: probe('smoke', 'double(3);'),
      skipped: { content: five().content.replace('test(', 'test.skip(') },
      later: { content: testFile('triple', 'triples', 'assert.equal(triple(1), 3);') },
      flaky: probe('flaky', flaky),
    };
    const names = Object.keys(useless);
    const probes = names.map((name) => ({ ...useless[name], path: `test/${name}.test.js`, finding: name }));
    const findings = names.map((name) => finding('WARNING', name));
    const demo = reviewed(
      {
        'green:double': lookupTable,
        'review-section@critic': [review(findings, [...probes, five()]), clean],
        repair: writes('n * 2'),
      },
      { sandbox_write: [marks] },
    );
    expectExit(await demo.run(), 0);

    const inconclusive = Object.fromEntries(probes.map(({ path }) => [path, 'inconclusive']));
    expect(demo.verdicts()).toEqual({ ...inconclusive, 'test/five.test.js': 'failed' });
    const fates = demo.rounds()[0].findings.map(({ status }) => status);
    expect(fates).toEqual([...names.map(() => 'open'), 'open, confirmed by a probe']);
    expect(demo.committed().filter((path) => path.startsWith('test/'))).toEqual([double.test, 'test/five.test.js']);
  });

  it('is never written, unless it is a new test file inside the workspace', async () => {
    const outside = folder();
    const paths = [
      ...['../away.test.js', join(outside, 'away.test.js'), 'link/away.test.js', '.git/hooks/a.test.js', 'test/'],
      ...[double.test, 'src/extra.js', 'test/package.json', 'test/conftest.py', 'test/vitest.config.js'],
      ...['node_modules/a/a.test.js', '.planning/a.test.js', 'ignored/a.test.js', 'test/mine.test.js'],
    ];
    const offer = (some) =>
      review(
        [],
        some.map((path) => ({ ...five(), path })),
      );
    const script = {
      'review-section@critic': offer(paths.slice(0, 7)),
      'review-section@sceptic': offer(paths.slice(7)),
    };
    const demo = reviewed({ ...script, 'green:double': lookupTable }, {}, { files: { '.gitignore': 'ignored/\n' } });
    symlinkSync(outside, join(demo.root, 'link'));
    commit(demo.root, { 'test/mine.test.js': '// mine\n' }, 'chore: add a link and a test');
    expectExit(await demo.run(), 0);

    expect(Object.values(demo.verdicts())).toEqual(paths.map(() => 'inconclusive'));
    expect(existsSync(join(outside, 'away.test.js'))).toBe(false);
    expect(demo.read('test/mine.test.js')).toBe('// mine\n');
    expect(demo.committed()).toEqual([
      '.gitignore',
      'link',
      'package.json',
      'spec.md',
      double.source,
      double.test,
      'test/mine.test.js',
    ]);
  });
});
