import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { angryRalph, BASE_FILES, expectExit, project } from '../../support/product.ts';
import { folder, repository } from '../../support/repository.ts';

describe('bad usage', () => {
  it.each([
    [['stauts'], {}, /unknown command[\s\S]*status/],
    [['stop'], {}, /Did you mean cancel\?/],
    [['plan', 'spec.md'], {}, /Did you mean architect\?/],
    [['version'], {}, /Did you mean --version\?/],
    [['help', 'nope'], {}, /^error: "nope" is an unknown command\.\n.*\n$/],
    [['build me a todo app'], {}, /`angry-ralph -`.*`angry-ralph loop`/],
    [['spec.md', '--dry-run'], {}, /`angry-ralph architect <spec>`/],
    [['spec.md', '--model', 'opus'], {}, /agents\.<name>\.model/],
    [['spec.md', '--atuo'], {}, /--atuo[\s\S]*--auto/],
    [['run', 'status'], {}, /status is a command of its own/],
    [['--atuo', 'fix', 'it'], {}, /--atuo[\s\S]*--auto/],
    [['fix', 'it', '--jobs=2'], {}, /--jobs is an unknown option for this command.\nIt goes with: run, architect/],
    [['review', 'sectoin', 'double'], {}, /"sectoin" is not known here.\nDid you mean section\?/],
    [['spec.md', '--reviewers', 'zz'], { 'angry-ralph.yaml': 'agents: { b: { use: host } }' }, /Use one of: /],
    [['spec.md', '--max-tdd-iterations', 'many'], {}, /--max-tdd-iterations must be a whole number/],
    [['spec.md', '--builder', 'claud'], {}, /"claud" is an unknown agent[\s\S]*claude/],
    [['spec.md', '--builder', 'codex'], {}, /codex was not found[\s\S]*npm install/],
    [['spec.md', '--cwd', 'nowhere'], {}, /nowhere is not a folder/],
    [['spec.md', '--config', 'none.yaml'], {}, /none\.yaml/],
    [['spec.md', '--replay', '.'], {}, /not a recording/],
    [
      ['spec.md'],
      { 'angry-ralph.yaml': 'test: x\nreviewer: [a]\n' },
      /line 2: reviewer is an unknown key[\s\S]*reviewers/,
    ],
    [['spec.md'], { 'angry-ralph.yaml': 'agents:\n  claude: { modle: opus }\n' }, /agents\.claude\.modle[\s\S]*model/],
    [['spec.md'], { 'angry-ralph.yaml': 'test: [a\n' }, /angry-ralph\.yaml, line \d: the YAML is not valid/],
    [['spec.md'], { '.angry-ralph/prompts/gren.md': 'x' }, /gren\.md overrides no prompt[\s\S]*green\.md/],
    [['spec.md', '--jobs'], {}, /^error: --jobs needs a value\.\nSee `angry-ralph run --help`\.\n$/],
    [['log', '--kind', 'fx'], {}, /"fx" is not known here.\nDid you mean fix\?/],
    [['report', '--pr', '--out', 'a'], {}, /^error: --pr cannot be used with --out\.\n/],
    [['architect'], {}, /^error: No spec was given\.\n/],
    [['fix', '-'], {}, /The description on stdin is empty/],
    [['resume', '--kind', 'prompt'], {}, /There is no prompt run to go on with/],
    [['execute'], {}, /no run here/],
    [['resume'], {}, /no run here/],
    [['next'], {}, /no run here/],
  ])('%j with %j exits 2 before any call, and says what to do', async (args, files, message) => {
    const demo = project({ files });
    const { stdout, stderr } = expectExit(await demo.cli(...args), 2);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect([stdout, demo.calls(), (await demo.status()).state]).toEqual(['', [], 'none']);
  });

  it('with no agent installed names the ways to get one', async () => {
    const { stderr } = expectExit(await angryRalph(repository(BASE_FILES), ['spec.md']), 2);
    expect(stderr).toMatch(/No agent was found[\s\S]*--builder host/);
  });
});

describe('settings', () => {
  it('may stand before the command, also with a value that is the name of another', async () => {
    const demo = project();
    expectExit(await demo.cli('--auto', '--branch', 'fix', '--max-tdd-iterations=7', 'architect', 'spec.md'), 0);
    expect([demo.steps(), demo.git('branch', '--show-current')]).toEqual([['decompose', 'plan'], 'fix']);
    expect(JSON.parse(demo.read('.ralph-state/pipeline.json'))).toMatchObject({ mode: 'auto', max_tdd_iterations: 7 });
  });

  it("come from a flag, else the project's file, else the user's", async () => {
    const demo = project({
      config: { max_tdd_iterations: 5, max_review_iterations: 5, max_section_review_iterations: 5 },
      files: { 'angry-ralph.yaml': 'max_tdd_iterations: 6\nmax_review_iterations: 6\n' },
    });
    expectExit(await demo.cli('architect', 'spec.md', '--max-tdd-iterations=7'), 0);
    expect(JSON.parse(demo.read('.ralph-state/pipeline.json'))).toMatchObject({
      max_tdd_iterations: 7,
      max_review_iterations: 6,
      max_section_review_iterations: 5,
      mode: 'interactive',
    });
  });

  it('may override a prompt', async () => {
    const demo = project({ files: { '.angry-ralph/prompts/decompose.md': 'Our own words.\n\n{{spec}}\n' } });
    expectExit(await demo.cli('architect', 'spec.md'), 0);
    expect(demo.calls('decompose')[0].prompt).toMatch(/^Our own words\.[\s\S]*Functions that multiply/);
  });
});

describe('--json', () => {
  it('prints the events of the journal, one a line', async () => {
    const demo = project();
    const { stdout } = expectExit(await demo.run('--json'), 0);
    const events = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events.at(-1)).toMatchObject({ type: 'run_ended', exit_code: 0 });
    expect(stdout).toBe(demo.read('.ralph-state/events.jsonl'));
  });
});

describe('--json, on bad usage', () => {
  it.each([[['status', '--nope']], [['reply']], [['stauts']]])(
    'prints the refusal of %j as an object',
    async (args) => {
      const { stdout } = expectExit(await angryRalph(folder(), [...args, '--json']), 2);
      expect(JSON.parse(stdout)).toEqual({
        type: 'error',
        exit_code: 2,
        message: expect.any(String),
        remedy: expect.any(String),
      });
    },
  );
});

describe('--version', () => {
  it("is the package's", async () => {
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect((await angryRalph(folder(), ['--version'])).stdout).toBe(`${version}\n`);
  });
});

describe('doctor', () => {
  it('is content with a configured agent, and names the test command and the tier', async () => {
    const { stdout } = expectExit(await project({ config: { reviewers: ['critic'] } }).cli('doctor'), 0);
    for (const text of ['node --test', 'partial', 'test@example.com', 'Ready to run']) expect(stdout).toContain(text);
  });

  it.each([
    ['nosuchcmd -x', /note +test command +nosuchcmd -x \(not run\): nosuchcmd was not found\n +Fix: /],
    ['cd . && nosuchcmd', /ok +test command .*\(not run\)\n/],
    ['CI=1 node --test', /ok +test command .*\(not run\)\n/],
  ])('claims no more than it checked of %s', async (command, line) => {
    const { stdout } = expectExit(await project().cli('doctor', '--test', command), 0);
    expect(stdout).toMatch(line);
    expect(stdout).toContain('(found, not run)');
  });

  it('gives the fix for each thing that is wrong', async () => {
    const env = { HOME: folder({ '.gitconfig': '[user]\nuseConfigOnly = true\n' }) };
    const { stdout } = expectExit(await angryRalph(repository(BASE_FILES), ['doctor', '--json'], { env }), 2);
    const { ready, checks } = JSON.parse(stdout);
    const fixes = checks.filter(({ status }) => status === 'fault').map(({ fix }) => fix);
    expect(ready).toBe(false);
    expect(fixes.join('\n')).toMatch(/npm install -g/);
    expect(fixes.join('\n')).toMatch(/git config.*user\.name/);
  });
});
