import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expectExit, feature, implementation, project, until } from '../../support/product.ts';
import { writeFiles } from '../../support/repository.ts';
import { hasTmux, terminal } from '../../support/terminal.ts';
import { looping, PROMISING, WORKING } from '../loops/support.ts';

const double = feature('double');

describe('log', () => {
  it('shows what an agent was told, did and changed, and what the gates made of it', async () => {
    const wrong = {
      files: { [double.source]: implementation('double', 'n') },
      stderr: 'Edit src/double.js\n',
      text: 'All pass.\u001b[2J',
    };
    const demo = project({ script: { 'green:double': [wrong, double.green] } });
    expectExit(await demo.run(), 0);

    const brief = expectExit(await demo.cli('log'), 0).stdout;
    expect(brief).toMatch(/green\.section-01-double\.maker\.1: refused by green\/.*\n +All pass\.\n/);
    const full = expectExit(await demo.cli('log', 'double'), 0).stdout;
    expect(full).toMatch(/--- did\n +Edit src\/double.js\n--- changed\n +M src\/double.js\n--- replied\n +All pass.\n/);

    for (const wanted of ['1', 'section-01', 'section-01-double']) {
      const { calls } = JSON.parse(expectExit(await demo.cli('log', wanted, '--json'), 0).stdout);
      const sent = demo.calls().filter(({ name }) => name === 'double');
      expect(calls.map(({ prompt }) => prompt)).toEqual(sent.map(({ prompt }) => prompt));
    }
    expect(JSON.parse((await demo.cli('log', 'plan', '--json')).stdout).calls).toMatchObject([{ unit: 'all' }]);
    expect(expectExit(await demo.cli('log', 'duble'), 2).stderr).toContain('Did you mean double?');
  });
});

describe('log, after earlier runs', () => {
  it('shows only the calls of the latest loop', async () => {
    const demo = looping([WORKING, PROMISING]);
    expectExit(await demo.cli('loop', 'One.'), 0);
    demo.setScript({ loop: PROMISING });
    expectExit(await demo.cli('loop', 'Two.'), 0);
    expect(JSON.parse((await demo.cli('log', '--json')).stdout).calls).toMatchObject([{ result: 'answered' }]);
  });

  it('agrees with status that a review which was refused is no run', async () => {
    const demo = project();
    expectExit(await demo.cli('review', 'plan'), 2);
    for (const args of [['log'], ['report'], ['note', 'Hello.']])
      expect(expectExit(await demo.cli(...args), 2).stderr).toContain('There is no run here.');
  });
});

describe('status', () => {
  it('says that the spec has changed, until the run has read it again', async () => {
    const demo = project({ files: { 'specs/a.md': '# Spec\n\nFunctions that multiply.\n' } });
    expectExit(await demo.cli('architect', 'specs'), 0);
    const isEdited = async () => (await demo.status()).spec_edited;
    expect(await isEdited()).toBe(false);
    demo.write({ 'specs/b.json': '\0' });
    expect(await isEdited()).toBe(true);
    demo.write({ 'specs/b.json': null, 'specs/a.md': '# Spec\n\n\nFunctions that multiply.\n' });
    expect((await demo.cli('status')).stdout).toContain('The spec has changed since the run read it.');
    expectExit(await demo.cli('architect', 'specs'), 0);
    expect(await isEdited()).toBe(false);
  });
});

describe('status --watch', () => {
  it('prints each change until the run stops', async () => {
    const demo = project();
    const release = join(demo.stage, 'release');
    demo.setScript({ 'green:double': { ...double.green, shell: `until [ -e "${release}" ]; do sleep 0.1; done` } });
    const run = demo.run();
    await until(() => demo.calls('green').length > 0);
    expect(expectExit(await demo.cli('log'), 0).stdout).toContain('green.section-01-double.maker.1: at work');
    const watching = demo.cli('status', '--watch', '--json');
    await new Promise((resolve) => watching.child.stdout.once('data', resolve));
    writeFiles(demo.stage, { release: '' });
    expectExit(await run, 0);

    const shown = expectExit(await watching, 0)
      .stdout.trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(shown[0]).toMatchObject({ state: 'running', sections: [{ status: 'running' }] });
    expect(shown[0]).toMatchObject({ activities: [{ section: 'section-01-double', title: 'green: maker' }] });
    expect(shown.at(-1)).toMatchObject({ state: 'complete', sections: [{ status: 'done' }] });
    expect(shown.at(-1).activities).toBeUndefined();
  });

  it.skipIf(!hasTmux)('redraws a small terminal in place, with the latest events', async () => {
    const features = Array.from({ length: 30 }, (_, index) => feature(`f${index}`));
    const demo = project({ features, script: { 'red:f0': { hang: true } } });
    const run = demo.run();
    await demo.untilHanging();
    const tty = terminal(demo, ['status', '--watch'], { rows: 20 });
    expect(await tty.sees(/section-01-f0: red: asking maker/)).toMatch(/State: +running.*section-01-f0 +running/s);
    run.child.kill('SIGTERM');
    expect(await tty.sees(/exit 0/)).toContain('Stopped by SIGTERM.');
    expect(tty.screen('-S', '-100').match(/State:/g)).toHaveLength(1);
  });
});
