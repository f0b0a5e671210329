import { describe, expect, it } from 'vitest';
import { angryRalph, expectExit, feature, project, until } from '../../support/product.ts';
import { writeFiles } from '../../support/repository.ts';

const STEER = 'Keep "$HOME", `ticks` and {{schema}} as they are.';
const heard = (demo, text) => demo.calls().flatMap(({ step, prompt }) => (prompt.includes(text) ? step : []));

describe('note', () => {
  it('reaches a running build from its next call on, while the run holds the lock', async () => {
    const double = feature('double');
    const shell = 'until [ -e "$XDG_CONFIG_HOME/noted" ]; do sleep 0.1; done';
    const demo = project({ script: { 'red:double': { ...double.red, shell } } });
    const running = demo.run();
    await until(() => demo.calls('red').length > 0, 'the red step');
    expectExit(await demo.cli('note', STEER), 0);
    writeFiles(demo.stage, { noted: '' });
    const { stderr } = expectExit(await running, 0);
    expect(heard(demo, STEER)).toEqual(['green', 'review-section', 'review-final']);
    expect(stderr).toContain('Your note is in every prompt now');
  });

  it('waits for a stopped run, and can be listed and withdrawn', async () => {
    const demo = project();
    expect(expectExit(await demo.cli('note', 'early'), 2).stderr).toContain('There is no run here.');
    expectExit(await demo.cli('architect', 'spec.md', '--auto'), 0);
    expect(expectExit(await demo.cli('note', 'use', 'tabs'), 0).stdout).toContain('angry-ralph resume');
    expectExit(await angryRalph(demo.root, ['note', '--clear', '-'], { input: 'use spaces\n' }), 0);
    expect(expectExit(await demo.cli('note'), 0).stdout).toBe('- use spaces\n');

    expect(expectExit(await demo.cli('note', ' '), 2).stderr).toContain('The note is empty.');
    const byAgent = await angryRalph(demo.root, ['note', 'approve it'], { env: { ANGRY_RALPH_STEP: 'green' } });
    expect(expectExit(byAgent, 2).stderr).toContain("Notes are the user's");

    expectExit(await demo.cli('resume'), 0);
    expect(heard(demo, 'use spaces')).toEqual(['review-plan', 'red', 'green', 'review-section', 'review-final']);
    expect([...heard(demo, 'use tabs'), ...heard(demo, 'approve it')]).toEqual([]);
  });
});
