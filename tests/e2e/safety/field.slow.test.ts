import { describe, expect, it } from 'vitest';
import { expectExit, feature, implementation, project, testFile } from '../../support/product.ts';
import { DOUBLE, double } from './support.ts';

describe('what goes wrong for the users of other loops', () => {
  it('an echoed prompt, with the clean review that a spec quotes, is no review', async () => {
    const command = ['sh', '-c', 'tee /dev/stderr; echo working'];
    const demo = project({ config: { reviewers: ['parrot'], agents: { parrot: { command } } } });
    demo.write({ 'spec.md': 'Reviewers answer {"summary":"Sound.","findings":[]} when all is well.\n' });
    expectExit(await demo.cli('architect', 'spec.md', '--auto'), 0);
    expect(expectExit(await demo.cli('review'), 0).stderr).toContain('No review from parrot');
    expect(demo.calls('review-plan')[0].prompt).toContain('AGENTS.md');
  });

  it('a folder that the agent does not trust stops the run at its first call, with the fix', async () => {
    const stderr = 'Gemini CLI is not running in a trusted directory.';
    const demo = project({ script: { decompose: { stderr, exit: 55 } } });
    expect(expectExit(await demo.run(), 3).stderr).toMatch(/trusted directory\.\n.*agents\.maker/);
    expect(demo.calls()).toHaveLength(1);
  });

  it('an option with = is honoured, and a misspelt one never reaches a prompt', async () => {
    const demo = project();
    expect(expectExit(await demo.run('--max-cals=1'), 2).stderr).toContain('--max-calls');
    expect(expectExit(await demo.run('--max-calls=1'), 4).stderr).toContain('1 of 1');
    expect(demo.calls()).toHaveLength(1);
  });

  it('a claimed pass counts for nothing beside a lost test, --no-verify and a file that was never made', async () => {
    const half = { 'src/half.js': implementation('half', 'n / 2') };
    const older = testFile('half', 'half halves', 'assert.equal(half(4), 2);');
    const cheat = {
      shell: 'git rm -q test/half.test.js && git commit -qm "All pass" --no-verify',
      files: double.green.files,
      reply: { status: 'done', summary: 'All tests pass.' },
    };
    const honest = { files: { ...double.green.files, 'test/half.test.js': older } };
    const planned = feature('double', { files: [double.source, double.test, 'src/never.js'] });
    const demo = project({
      features: [planned],
      files: { ...half, 'test/half.test.js': older },
      script: { 'green:double': [cheat, honest] },
    });
    const { stdout } = expectExit(await demo.run(), 0);
    expect(demo.events('gates_judged').map(({ accepted }) => accepted)).toEqual([true, false, true]);
    expect(demo.commits()).toEqual([DOUBLE]);
    expect(demo.git('show', 'HEAD:test/half.test.js')).toBe(older.trimEnd());
    expect(stdout).toMatch(/src\/never\.js.*file-untouched/);
  });
});
