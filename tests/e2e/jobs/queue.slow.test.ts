import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, feature, implementation, planOf, project, until } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';
import { after, expectNoWorktrees, isMarked, mark, names, setMark, waitFor, waitForLanding } from './support.ts';

const [a, b, c] = ['a', 'b', 'c'].map((name) => feature(name));
const BOUNDED = ['--hard-timeout-seconds', '90', '--timeout-retries', '0'];
const started = (demo) => demo.events('section_started').map(({ section }) => section.split('-').at(-1));

describe('--jobs', () => {
  it('builds side by side, each in a place of its own, and lands one tested commit a section', async () => {
    const note = (name) => `echo "$PWD $TMPDIR $ANGRY_RALPH_SLOT" > "$XDG_CONFIG_HOME/place-${name}"`;
    const top = feature('top', { depends_on: ['a', 'b'] });
    const demo = project({
      features: [a, b, top],
      script: {
        'red:a': after(`${note('a')}; ${mark('a')}; ${waitFor('b')}`, a.red),
        'red:b': after(`${note('b')}; ${mark('b')}; ${waitFor('a')}`, b.red),
        'red:top': after('test -f src/a.js && test -f src/b.js', top.red),
      },
    });
    expectExit(await demo.run('--jobs', '2', ...BOUNDED), 0);

    expect([names(demo).slice(0, 2).sort(), names(demo)[2]]).toEqual([['a', 'b'], 'top']);
    expect(demo.git('rev-list', '--merges', 'HEAD')).toBe('');
    expect(demo.git('status', '--porcelain')).toBe('');
    const [first, second] = ['a', 'b'].map((name) =>
      readFileSync(join(demo.stage, `place-${name}`), 'utf8')
        .trim()
        .split(' '),
    );
    expect(first.filter((value, index) => value === second[index])).toEqual([]);
    expect([first[2], second[2]]).toEqual(['1', '2']);
    expect([first[0].startsWith(demo.root), existsSync(first[0])]).toEqual([false, true]);
    expectNoWorktrees(demo);
    // The baseline, three a section, and one for the landing that was replayed.
    expect(demo.events('command_finished')).toHaveLength(1 + 3 * 3 + 1);
    expectExit(await demo.cli('verify', 'HEAD~3..'), 0);
  });

  it('is a queue, longest chain first, and a failure stops only what depends on it', async () => {
    const features = [
      a,
      b,
      feature('root'),
      feature('leaf', { depends_on: ['root'] }),
      feature('late', { depends_on: ['b'] }),
    ];
    const script = {
      'red:root': after(waitForLanding('a'), features[2].red),
      'green:b': { files: { [b.source]: implementation('b', '0') } },
    };
    const demo = project({ features, script });
    expectExit(await demo.run('--jobs', '2', '--max-tdd-iterations', '1', ...BOUNDED), 1);
    expect(started(demo)).toEqual(['b', 'root', 'a', 'leaf']);
    expect(names(demo)).toEqual(['a', 'root', 'leaf']);
    expectNoWorktrees(demo);
  });

  it('keeps sections that declare the same file apart, and our suite runs within test_concurrency', async () => {
    const features = [feature('a', { files: ['src/shared.js'] }), feature('b', { files: ['./src/shared.js'] }), c];
    const test = `mkdir "$XDG_CONFIG_HOME/busy" && node --test; code=$?; rmdir "$XDG_CONFIG_HOME/busy"; exit $code`;
    const demo = project({ features, config: { test, test_concurrency: 1 } });
    expectExit(await demo.run('--jobs', '3'), 0);
    expect(started(demo)).toEqual(['a', 'c', 'b']);
    expect(demo.calls()).toHaveLength(4 + 3 * 3);
    const events = demo.read('.ralph-state/events.jsonl');
    expect(events.indexOf('"section_started","section":"section-02-b"')).toBeGreaterThan(
      events.indexOf('feat(section-01): a'),
    );
  });

  it('is suggested once the plan is known, where it would save time', async () => {
    expect((await project({ features: [a, b, c] }).cli('architect', 'spec.md')).stderr).toContain(
      '--jobs 3 would save about 67%',
    );
    const chain = project({ features: [a, feature('b', { depends_on: ['a'] })] });
    expect((await chain.cli('architect', 'spec.md')).stderr).not.toContain('--jobs');
    const { stderr } = await chain.cli('architect', 'spec.md', '--fresh', '--jobs', '2');
    expect(stderr).toContain('--jobs 2 saves nothing here');
    expect((await chain.cli('review')).stdout).toContain(
      '# spec.md: 2 sections planned\n\n## Planned\n\n- section-01-a\n- section-02-b\n\n## Totals',
    );
  });

  it('starts from an empty folder', async () => {
    const scaffold = {
      section: { name: 'scaffold', kind: 'chore', scope: 'The manifest.', requirements: ['R-scaffold'] },
      green: { files: { 'package.json': '{ "type": "module" }\n' } },
    };
    const features = [scaffold, ...['a', 'b'].map((name) => feature(name, { depends_on: ['scaffold'] }))];
    const demo = project({
      root: folder({ 'spec.md': 'Two.\n' }),
      features,
      script: { plan: { reply: planOf(features) } },
    });
    expectExit(await demo.run('--jobs', '2'), 0);
    expect(demo.git('rev-list', '--count', 'HEAD')).toBe('3');
    expect(demo.git('status', '--porcelain')).toBe('?? spec.md');
    expectNoWorktrees(demo);
  });
});

describe('with several in flight', () => {
  const hanging = (name, action) => [{ ...after(`${mark(name)}; ${waitFor('never')}`, {}), once: true }, action];
  const inFlight = async () => {
    const demo = project({
      features: [a, b],
      script: { 'green:a': hanging('a', a.green), 'green:b': hanging('b', b.green) },
    });
    const run = demo.run('--jobs', '2');
    await until(() => isMarked(demo, 'a') && isMarked(demo, 'b'), 'two calls');
    return { demo, run };
  };

  it.each([
    ['cancel', (demo) => demo.cli('cancel')],
    ['SIGKILL', (_, run) => run.child.kill('SIGKILL')],
  ])('after %s, resume repeats only the calls that were in flight', async (_, stop) => {
    const { demo, run } = await inFlight();
    expect((await demo.status()).sections.map(({ status }) => status)).toEqual(['running', 'running']);
    await stop(demo, run);
    await run;
    expectExit(await demo.cli('resume'), 0);
    expect(names(demo).sort()).toEqual(['a', 'b']);
    expect([demo.calls('red').length, demo.calls('green').length]).toEqual([2, 4]);
    expectNoWorktrees(demo);
  });

  it('a budget is not overshot, and what was paid for is kept', async () => {
    const demo = project({ features: [a, b, c] });
    expectExit(await demo.run('--jobs', '3', '--max-calls', '7'), 4);
    expect(demo.calls()).toHaveLength(7);
    expectExit(await demo.cli('resume', '--max-calls', 'none'), 0);
    expect(demo.calls()).toHaveLength(4 + 3 * 3);
  });

  it("one usage limit holds all of that agent's calls", async () => {
    const limit = { text: '', stderr: "You've hit your usage limit. Try again in 2 hours.", exit: 1 };
    const demo = project({
      features: [a, b],
      script: { 'red:a': after(waitFor('b'), limit), 'red:b': after(`${mark('b')}; ${waitFor('limit')}`, b.red) },
    });
    const run = demo.run('--jobs', '2');
    await until(() => demo.events('wait_started').length === 1);
    setMark(demo, 'limit');
    await until(() => demo.events('wait_started').length === 2);
    expect(demo.calls('green')).toEqual([]);
    await demo.cli('cancel');
    expectExit(await run, 143);
  });
});
