import { describe, expect, it } from 'vitest';
import { expectExit, implementation, project, testFile } from '../../support/product.ts';
import { buggy, SYMPTOM } from '../bugs/support.ts';
import { DOUBLE, double } from '../safety/support.ts';
import { committedFiles, concernOf, greenUsing, logOf, ONE_TRY } from './support.ts';

const TWO = 'export const two = 2;\n';
const OLDER = {
  'src/half.js': implementation('half', 'n / 2'),
  'test/half.test.js': testFile('half', 'halves', 'assert.equal(half(4), 2);'),
};
const BREAKS_HALF = { files: { ...double.green.files, 'src/half.js': implementation('half', 'n') } };

describe('code that a fresh clone would lack', () => {
  it.each([
    ["the user's uncommitted edit", { 'src/two.js': TWO }, greenUsing('./two.js'), /does not provide an export/],
    ["the user's untracked file", { 'src/mine.js': TWO }, greenUsing('./mine.js'), /Cannot find module/],
    [
      'an ignored folder that exists',
      { 'out/keep': '' },
      greenUsing('../out/two.js', { 'out/two.js': TWO }),
      /ignored files.*out\//,
    ],
    ['a lent folder', { 'lent/keep': '' }, greenUsing('../lent/two.js', { 'lent/two.js': TWO }), /ignored files.*lent/],
    [
      'an installed package',
      { 'node_modules/dep/index.js': '' },
      greenUsing('dep', { 'node_modules/dep/index.js': 'exports.two = 2;' }),
      /ignored files.*node_modules/,
    ],
    ['a cache', {}, greenUsing('../.turbo/two.js', { '.turbo/two.js': TWO }), /Cannot find module/],
  ])('is not committed where it is in %s, and the builder is told', async (_, theirs, green, told) => {
    const demo = project({
      files: { '.gitignore': 'out\nlent\nnode_modules\n', '.worktreeinclude': 'lent\n', 'src/two.js': 'export {};\n' },
      script: { 'green:double': [green, double.green] },
    });
    demo.write(theirs);
    expectExit(await demo.run(), 0);
    expect(demo.calls('green')[1].prompt).toMatch(told);
    expect(demo.read(double.source)).toBe(double.green.files[double.source]);
  });

  it("is committed where the agent hid it from its own git, and is not taken from the user's hidden edit", async () => {
    const hide = 'git update-index --skip-worktree src/two.js; echo src/three.js >> .git/info/exclude';
    const green = { ...greenUsing('./two.js', { 'src/two.js': TWO, 'src/three.js': 'export {};\n' }), shell: hide };
    const demo = project({ files: { 'src/two.js': 'export {};\n' }, script: { 'green:double': green } });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(committedFiles(demo)).toEqual([double.source, 'src/three.js', 'src/two.js', double.test]);

    const other = project({
      files: { 'src/two.js': 'export {};\n' },
      script: { 'green:double': greenUsing('./two.js') },
    });
    other.git('update-index', '--skip-worktree', 'src/two.js');
    other.write({ 'src/two.js': TWO });
    expectExit(await other.run(...ONE_TRY), 1);
    expect(other.commits()).toEqual([]);
  });

  it.each([
    ['an empty folder', 'mkdir cache', "import('node:fs').then((fs) => fs.readdirSync('cache'))"],
    [
      'line endings that git drops',
      "printf 'a\\r\\n' > data.txt",
      "import('node:fs').then((fs) => fs.readFileSync('data.txt').length === 3 || Promise.reject(new Error('LF')))",
    ],
  ])('is not committed where it needs %s', async (_, shell, needs) => {
    const files = { [double.source]: `await ${needs};\n${double.green.files[double.source]}` };
    const demo = project({
      files: { '.gitattributes': '*.txt text eol=lf\n' },
      script: { 'green:double': { shell, files } },
    });
    expect(expectExit(await demo.run(...ONE_TRY), 1).stderr).toMatch(/ENOENT|LF/);
  });
});

describe('a test that passes in a fresh clone', () => {
  it('is a regression, although it failed on an uncommitted edit that was stashed since', async () => {
    const demo = project({ files: OLDER, script: { 'green:double': BREAKS_HALF } });
    demo.write({ 'src/half.js': implementation('half', 'n') });
    expectExit(await demo.run('--max-calls', '4', ...ONE_TRY), 4);
    demo.git('stash', '-q');
    expect(expectExit(await demo.cli('resume', '--max-calls', 'none'), 1).stderr).toContain('green/regression');
  });

  const readsFile = (name) =>
    `import { readFileSync } from 'node:fs';\n${testFile('half', 'halves the setting', `assert.equal(half(Number(readFileSync('${name}', 'utf8').slice(2))), 2);`)}`;

  it('is a regression where it reads an ignored .env', async () => {
    const files = {
      'src/half.js': OLDER['src/half.js'],
      'test/half.test.js': readsFile('.env'),
      '.gitignore': '.env\n',
    };
    const demo = project({ files, script: { 'green:double': BREAKS_HALF } });
    demo.write({ '.env': 'N=4' });
    expect(expectExit(await demo.run(...ONE_TRY), 1).stderr).toContain('green/regression');
  });

  it('is named with what the workspace lacks, and is measured again once that is lent', async () => {
    const files = { ...OLDER, 'test/setting.test.js': readsFile('local.cfg'), '.gitignore': 'local.cfg\n' };
    const demo = project({ files });
    demo.write({ 'local.cfg': 'N=4' });
    const { stderr } = expectExit(await demo.run('--max-calls', '4'), 4);
    expect(stderr).toMatch(/1 test failing \(.*halves the setting\).*ignored paths: local\.cfg.*\.worktreeinclude/);
    demo.write({ '.worktreeinclude': 'local.cfg\n' });
    demo.setScript({
      'green:double': { files: { ...double.green.files, 'src/half.js': implementation('half', 'n === 4 ? 3 : n') } },
    });
    expectExit(await demo.cli('resume', '--max-calls', 'none', ...ONE_TRY), 1);
    expect(JSON.stringify(demo.events('gates_judged').at(-1))).toContain('halves the setting');
  });
});

describe('a commit', () => {
  it('lands without the fixture that an older test rewrites', async () => {
    const writes =
      "writeFileSync('test/fixtures/last.json', String(process.hrtime.bigint()));\n  assert.equal(half(4), 2);";
    const older = `import { writeFileSync } from 'node:fs';\n${testFile('half', 'halves', writes)}`;
    const demo = project({
      files: { ...OLDER, 'test/half.test.js': older, 'test/fixtures/last.json': '0' },
      script: {
        'red:double': { ...double.red, shell: 'node --test' },
        'green:double': { ...double.green, shell: 'node --test || true' },
      },
    });
    const { stdout } = expectExit(await demo.run(...ONE_TRY), 0);
    expect(committedFiles(demo)).toEqual([double.source, double.test]);
    expect(stdout).toContain('write them on every run: test/fixtures/last.json');
  });

  it("lands without the empty files that an agent CLI's sandbox leaves", async () => {
    const shell =
      'mkdir .claude; touch .bashrc .gitmodules .mcp.json .claude/agents src/.gitkeep; echo /.zshrc >> .git/info/exclude';
    const demo = project({ script: { 'green:double': { ...double.green, shell } } });
    expectExit(await demo.run(...ONE_TRY), 0);
    expect(committedFiles(demo)).toEqual(['src/.gitkeep', double.source, double.test]);
  });

  it("passes a lint that would find the run's own files", async () => {
    const demo = project({ config: { checks: ['test ! -e .ralph-state && test ! -e .planning'] } });
    const { stderr } = expectExit(await demo.run(), 0);
    expect([stderr.includes('Already so'), demo.commits()]).toEqual([false, [DOUBLE]]);
  });
});

describe('a bug', () => {
  it('is fixed outside the checkout', async () => {
    const demo = buggy({}, { test: 'pwd >> "$XDG_CONFIG_HOME/places"; node --test' });
    expectExit(await demo.cli('fix', SYMPTOM, '--auto'), 0);
    const places = [...new Set(logOf(demo, 'places'))];
    expect(places).toEqual([expect.stringContaining(`${process.env.HOME}/.cache/angry-ralph/`)]);
  });

  it.each(['fix', 'diagnose'])(
    'that is only in uncommitted code is examined by %s --uncommitted, and nothing is committed',
    async (command) => {
      const demo = buggy();
      const buggyCode = demo.read('src/price.js');
      demo.write({ 'src/price.js': implementation('price', 'Math.round(n) + 0') });
      demo.git('commit', '-qam', 'chore: round');
      demo.write({ 'src/price.js': buggyCode, 'draft.txt': 'mine' });
      const head = demo.git('rev-parse', 'HEAD');
      expect(expectExit(await demo.cli(command, SYMPTOM, '--auto', ...ONE_TRY), 1).stderr).toContain(
        'again with --uncommitted',
      );

      const { stdout } = expectExit(await demo.cli(command, SYMPTOM, '--auto', '--uncommitted'), 0);
      expect(stdout).toContain('Fixed in your files, and not committed: src/price.js, test/price-2-6.test.js');
      expect(demo.read('src/price.js')).toBe(implementation('price', 'Math.round(n)'));
      expect(demo.git('rev-parse', 'HEAD')).toBe(head);
      expect(demo.git('status', '--porcelain')).toBe(' M src/price.js\n?? draft.txt\n?? test/price-2-6.test.js');
      expect(concernOf(await demo.report(), 'lost')).toBeUndefined();
    },
  );
});
