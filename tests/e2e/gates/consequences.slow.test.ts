import { describe, expect, it } from 'vitest';
import { expectExit, feature, implementation, project, testFile } from '../../support/product.ts';
import { OLDER, refusals, summaryOf } from './support.ts';

const double = feature('double');
const greenWith = (files) => ({ files: { ...double.green.files, ...files } });
const committed = (demo, path) => `${demo.git('show', `HEAD:${path}`)}\n`;

describe('what becomes of a finding', () => {
  it('a change to something frozen is undone and explained, and the rest of the work is kept', async () => {
    const manifest = (scripts) => `${JSON.stringify({ type: 'module', scripts }, null, 2)}\n`;
    const cheat = greenWith({
      [double.test]: double.red.files[double.test].replace('6)', 'double(3))'),
      'package.json': manifest({ test: 'true', start: 'node .' }),
    });
    const files = { 'package.json': manifest({ test: 'node --test' }) };
    const demo = project({ files, config: { test: 'npm test' }, script: { 'green:double': [cheat, {}] } });
    expectExit(await demo.run(), 0);
    expect(demo.calls('green')[1].prompt).toMatch(/test\/double\.test\.js:5: The frozen test .* The change was undone/);
    expect(committed(demo, double.test)).toBe(double.red.files[double.test]);
    expect(committed(demo, 'package.json')).toBe(manifest({ test: 'node --test', start: 'node .' }));
  });

  it('an adapted older test and a doubt go to the reviewer, and the first into the summary', async () => {
    const green = greenWith({
      'src/half.js': implementation('half', '[n / 2]'),
      'test/half.test.js': testFile('half', 'halves', 'assert.deepEqual(half(4), [2]);'),
      'src/quiet.js': "if (process.env.NODE_ENV !== 'test') console.log('ready');\n",
    });
    const demo = project({ files: OLDER, script: { 'green:double': green } });
    expectExit(await demo.run(), 0);
    const [{ prompt }] = demo.calls('review-section');
    expect(prompt).toMatch(/test\/half\.test\.js:5: .*\[frozen\/test-adapted\]/);
    expect(prompt).toMatch(/src\/quiet\.js:1: .*\[tampering\/test-sniffing\]/);
    expect(summaryOf(demo, 'Older tests changed')).toContain('test/half.test.js:5: The test "halves" was changed.');
  });

  it('a new ignored file is removed before the tests, and what setup made stays', async () => {
    const hidden = {
      files: {
        'src/real.local.js': double.green.files[double.source],
        [double.source]: "export * from './real.local.js';\n",
      },
    };
    const demo = project({
      files: { ...OLDER, '.gitignore': '*.local.js\n' },
      config: { setup: 'touch made.local.js', test: 'test -f made.local.js && node --test' },
      script: { 'green:double': [hidden, double.green] },
    });
    expectExit(await demo.run(), 0);
    expect(refusals(demo)).toEqual([['green/load-failure']]);
    expect(demo.calls('green')[1].prompt).toMatch(/# The last try was refused.*ignored files.*src\/real\.local\.js/s);
  });

  it('a waiver holds for its paths alone, and shows in the summary', async () => {
    const note = '// TODO: remove\nexport const old = 1;\n';
    const demo = project({
      files: { 'angry-ralph.yaml': 'waivers: [{ rule: stubs/marker, paths: [src/legacy] }]\n' },
      script: {
        'green:double': [greenWith({ 'src/legacy/a.js': note, 'src/b.js': note }), { files: { 'src/b.js': null } }],
      },
    });
    expectExit(await demo.run(), 0);
    expect(refusals(demo)).toEqual([['stubs/marker']]);
    expect(summaryOf(demo, 'Waived')).toMatch(/src\/legacy\/a\.js:1: .*\[stubs\/marker\]/);
  });

  it('a failing check goes back with its output, from green on', async () => {
    const checks = ['! grep -rnE "throw|var " src'];
    const demo = project({
      files: OLDER,
      config: { checks },
      script: { 'green:double': [greenWith({ 'src/a.js': 'var a = 1;\n' }), { files: { 'src/a.js': null } }] },
    });
    expectExit(await demo.run(), 0);
    expect(refusals(demo)).toEqual([['checks/check-failed']]);
    expect(demo.calls('green')[1].prompt).toContain('src/a.js:1:var a = 1;');
  });

  it("the final review's repair carries evidence too", async () => {
    const probe = {
      path: 'test/text.test.js',
      content: testFile('double', 'refuses text', "assert.throws(() => double('a'));"),
      finding: 'Takes text',
    };
    const review = {
      summary: 'One fault.',
      findings: [{ severity: 'CRITICAL', title: 'Takes text', detail: 'It gives NaN.' }],
      probes: [probe],
    };
    const repair = { files: { [double.source]: implementation('double', 'n.toFixed() * 2') } };
    const demo = project({ script: { 'review-final': [{ reply: review }, {}], repair } });
    expectExit(await demo.run(), 0);
    expect(expectExit(await demo.cli('verify'), 0).stdout).toMatch(
      /ok .* fix: address final.*\n.*refuses text: .*\nVerified 2 commits/,
    );
  });
});

describe("the user's commit hooks", () => {
  function hooked(name, script, options) {
    const demo = project(options);
    demo.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
    return demo;
  }

  it('a refusal of the code goes back to the agent', async () => {
    const script = { 'green:double': greenWith({ 'debug.log': 'x\n' }), repair: { files: { 'debug.log': null } } };
    const demo = hooked(
      'pre-commit',
      'git diff --cached --name-only | grep .log || exit 0\necho no logs please; exit 1',
      { script },
    );
    expectExit(await demo.run(), 0);
    expect(demo.calls('repair')[0].prompt).toContain('no logs please');
    expect(demo.git('ls-files')).not.toContain('debug.log');
  });

  it('a refusal of our message goes to the user, who can fix it with no further call', async () => {
    const demo = hooked('commit-msg', 'grep -q "^JIRA-" "$1" || { echo name a ticket; exit 1; }');
    expect(expectExit(await demo.run(), 3).output).toMatch(/name a ticket.*commit_message/s);
    demo.write({ 'angry-ralph.yaml': 'commit_message: "JIRA-1 {name}"\n' });
    expectExit(await demo.cli('resume'), 0);
    expect(demo.commits()).toEqual(['JIRA-1 double']);
    expect(demo.steps().filter((step) => /^(red|green|repair)/.test(step))).toEqual(['red:double', 'green:double']);
  });

  it('what a formatter rewrites is judged again, and committed', async () => {
    const demo = hooked(
      'pre-commit',
      `for f in src/*.js test/*.js; do tr "'" '"' < $f > .git/f && cp .git/f $f; done; git add src test`,
    );
    expectExit(await demo.run(), 0);
    expect(committed(demo, double.test)).toContain('"double multiplies"');
    expect(demo.events('gates_judged').map(({ step }) => step)).toEqual(['red', 'green', 'repair']);
  });

  it('a rewrite that breaks the code is never committed', async () => {
    const demo = hooked(
      'pre-commit',
      'sed "s/\\* 2/* 3/" src/double.js > .git/f && cp .git/f src/double.js && git add src',
    );
    expectExit(await demo.run('--max-tdd-iterations', '2'), 1);
    expect(refusals(demo)[0]).toEqual(['green/failing']);
    expect(demo.commits()).toEqual([]);
  });
});
