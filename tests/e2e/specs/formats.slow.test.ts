import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { FIXTURES } from '../../plan/spec-fixtures.ts';
import { angryRalph, expectExit, feature, planOf, project, until } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';

const planWith = (ids, requirements = []) => ({
  reply: planOf([feature('double', { requirements: ids })], { requirements }),
});
const refusal = (call) => /was refused([\s\S]*)It was:/.exec(call.prompt)?.[1];

describe('architect', () => {
  it.each(Object.entries(FIXTURES))('takes %s, and sends back a plan that drops an open item', async (_, fixture) => {
    const { source, files, open, checks = [] } = fixture;
    const demo = project({ files, script: { plan: [planWith(open.slice(0, -1)), planWith(open)] } });
    const { stdout } = expectExit(await demo.cli('architect', source), 0);
    const calls = demo.calls('plan');
    for (const text of Object.values(files)) expect(calls[0].prompt).toContain(text.trim());
    expect(calls.map(refusal)).toEqual([undefined, ...open.slice(-1).map((id) => expect.stringContaining(id))]);
    expect(stdout).toMatch(/## Sections\s+- section-01-double[\s\S]*## Graph[\s\S]*At least 5 more calls/);
    const forAPerson = /## Only a person can check([^#]*)/.exec(stdout)?.[1] ?? '';
    expect([...forAPerson.matchAll(/^- (\S+):/gm)].map(([, id]) => id)).toEqual(checks);
    expect(stdout).not.toContain('not found in the plan');
  });

  it('fails where the plan goes on dropping a requirement of one of several files', async () => {
    const files = { 'a.md': '- **FR-001**: Doubles.\n', 'b.md': '- **FR-002**: Triples.\n' };
    const demo = project({ files, script: { plan: planWith(['FR-001']) } });
    expect(expectExit(await demo.cli('architect', 'a.md', '@b.md'), 1).stderr).toMatch(/No usable plan.*\n.*FR-002/);
  });

  it('lists the boxes of a checklist that a plan takes no notice of', async () => {
    const demo = project({ files: FIXTURES['a checklist'].files });
    const { stdout } = expectExit(await demo.cli('architect', 'TODO.md'), 0);
    expect(demo.calls('plan')).toHaveLength(2);
    expect(stdout).toMatch(/not found in the plan\s+- lend-a-book-to-a-cafe: /);
  });

  it.each([[[]], [['critic']], [['critic', 'sceptic']]])(
    'counts the calls of a clean run with %j',
    async (reviewers) => {
      const features = [feature('double'), feature('docs', { kind: 'chore', contracts: [], depends_on: ['double'] })];
      const script = { 'green:docs': { files: { 'README.md': 'Doubles.\n' } } };
      const demo = project({ features, script, config: { reviewers } });
      const { stdout } = expectExit(await demo.cli('architect', 'spec.md'), 0);
      expect(stdout).toContain('double\n└─ docs\n');
      expectExit(await demo.cli('resume', '--auto'), 0);
      expect(stdout).toContain(`At least ${demo.calls().length - 2} more calls`);
    },
  );
});

it('lists what only a person can check in the summary and the report, and completes', async () => {
  const requirements = [{ id: 'R9', text: 'By hand: the badge looks right.' }];
  const demo = project({ script: { plan: planWith([], requirements) } });
  const { stdout } = expectExit(await demo.run(), 0);
  const report = expectExit(await demo.cli('report', '--markdown'), 0).stdout;
  for (const text of [stdout, report]) expect(text).toMatch(/Only a person can check[^#]*R9.*the badge looks right/);
  expect(report).not.toContain('not built');
});

describe('stdin', () => {
  const piped = (demo, input, ...args) => angryRalph(demo.root, ['-', '--auto', ...args], { env: demo.env, input });

  it('is kept for resume, amended under the same first line, and else a new run', async () => {
    const demo = project({ script: { revise: { reply: { sections: [] } } } });
    expectExit(await piped(demo, '# Piped\n\nDouble.', '--max-calls', '1'), 4);
    expectExit(await demo.cli('resume', '--max-calls', '50'), 0);
    expect(demo.calls('review-final')[0].prompt).toContain('# Piped\n\nDouble.');
    expect(expectExit(await piped(demo, '# Piped\n\nDouble it.'), 0).stdout).toContain('stdin changed');
    expect(expectExit(await piped(demo, '# Another', '--max-calls', '1'), 4).stderr).toContain('archived');
  });

  it('reaches a run in the background', async () => {
    const demo = project();
    expectExit(await piped(demo, '# Piped', '--detach'), 0);
    await until(async () => (await demo.status()).state === 'complete', 'the end of the run');
    expect(demo.calls('plan')[0].prompt).toContain('# Piped');
  });
});

describe('a GitHub issue', () => {
  const withGh = (demo, script, ...args) => {
    const bin = folder({ gh: `#!/bin/sh\necho "$@" > "$XDG_CONFIG_HOME/gh-args"\n${script}\n` });
    return angryRalph(demo.root, args, { env: { ...demo.env, PATH: `${bin}${delimiter}${process.env.PATH}` } });
  };

  it('is read through gh, and kept for resume', async () => {
    const demo = project({ script: { plan: planWith(['double-it']) } });
    const issue = `printf %s '${JSON.stringify({ title: 'Doubling', body: 'Please.\r\n\r\n- [ ] Double it' })}'`;
    expectExit(await withGh(demo, issue, 'architect', 'o/r#7'), 0);
    expect(readFileSync(join(demo.stage, 'gh-args'), 'utf8')).toBe('issue view 7 --repo o/r --json title,body\n');
    expectExit(await withGh(demo, 'exit 1', 'resume', '--auto'), 0);
    expect(demo.calls('review-final')[0].prompt).toContain('# Doubling\n\nPlease.\n\n- [ ] Double it');
  });

  it("is refused in gh's words", async () => {
    const result = await withGh(project(), 'echo "no such issue" >&2; exit 1', '#7');
    expect(expectExit(result, 2).stderr).toContain('could not read the issue #7. no such issue');
  });
});

it.each([
  [['prd.json'], { 'prd.json': '{\n"userStories": [\n,]}' }, 'prd.json, line 3: the JSON is not valid'],
  [['TODO.md'], { 'TODO.md': '# To do\n\n- [x] All\n' }, 'nothing to build'],
  [['.'], {}, 'holds the whole project'],
  [['.planning'], { '.planning/a.md': 'A' }, 'its own documents'],
  [['-'], {}, 'The spec on stdin is empty'],
  [['spec.md', 'more.md'], {}, 'more.md does not exist'],
  [['my', 'spec.md'], { 'my spec.md': 'A' }, 'Quote a path'],
])('refuses %j before any call', async (args, files, message) => {
  const demo = project({ files });
  expect(expectExit(await demo.cli(...args, '--auto'), 2).stderr).toContain(message);
  expect([demo.calls(), demo.has('.ralph-state')]).toEqual([[], false]);
});

it('says that an address is not fetched, and that a run with no call has no log', async () => {
  const demo = project({ files: { 'test/old.test.js': '' } });
  expect(expectExit(await demo.cli('architect', 'https://example.invalid/spec'), 2).stderr).toContain(
    'no GitHub issue',
  );
  expectExit(await demo.run('--test', 'exit 7'), 2);
  expect(expectExit(await demo.cli('log', '1'), 2).stderr).toContain('has called no agent yet');
});
