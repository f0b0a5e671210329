import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, realpathSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { expectExit } from '../support/product.ts';
import { says, usePackedLoopx } from './support/loopx.ts';

const project = usePackedLoopx();
const printed = async (run) => expectExit(await run, 0).stdout;

describe('scripts', () => {
  test('goto hands the result on, and without it the loop starts over with empty stdin', async () => {
    const { loopx } = project({
      'default.sh': 'echo note >&2; loopx output --result "first[$(cat)]" --goto next',
      'next.sh': 'echo "next[$(cat /dev/stdin)]"; echo more > /dev/stdout',
    });
    expect(await loopx('-n', '3')).toMatchObject({
      code: 0,
      stdout: 'first[]\nnext[first[]]\nmore\nfirst[]\n',
      stderr: 'note\nnote\n',
    });
  });

  test('stop beats goto', async () => {
    const { loopx } = project({ 'last.sh': says({ result: 'done', goto: 'nowhere', stop: true }) });
    expect(await printed(loopx('last'))).toBe('done\n');
  });

  test('a script may write the next, and need not read a large input', async () => {
    const script = 'echo "echo new" > .loopx/new.sh; seq 300000 | loopx output --result-file - --goto new';
    expect(await printed(project({ 'default.sh': script }).loopx('-n', '2'))).toMatch(/\n300000\nnew\n$/);
  });

  test('scripts run where loopx started, and find this loopx', async () => {
    const { loopx, root, bin } = project({
      'default.sh': 'pwd; echo "$LOOPX_PROJECT_ROOT"; echo "$LOOPX_BIN"; "$LOOPX_BIN" version',
    });
    const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
    expect(await printed(loopx('-n', '1'))).toBe(`${root}\n${root}\n${realpathSync(bin)}\n${version}\n`);
  });

  test.each([
    [says({ goto: 'defualt' }), /"default" .* goes to "defualt", but there is no such script.\nDid you mean default/],
    [`${says({ stop: true })}; exit 3`, /^\{"stop":true\}\nerror: The script "default" .* exit code 3/],
    ['kill -KILL $$', /"default" .* was ended by SIGKILL/],
    ['if true; then\r\n:\r\nfi\r\n', /Windows line ends/],
    ['yes', /printed more than 256 MB/],
  ])('%j ends the loop with exit 1', async (script, message) => {
    expect(await project({ 'default.sh': script }).loopx()).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  test('-n 0 validates and runs nothing', async () => {
    const { loopx, read } = project({ 'default.sh': 'touch ran' });
    expectExit(await loopx('-n', '0'), 0);
    expect(expectExit(await loopx('-n', '0', 'other'), 2).stderr).toContain('no script "other"');
    expect(expectExit(await loopx('-n', '0', '-e', 'lost.env'), 2).stderr).toContain('lost.env does not exist');
    expect(read('ran')).toBeUndefined();
  });

  test.each([[['a.sh', 'a.ts']], [['output.js']], [['env.sh']], [['install.tsx']], [['version.sh']], [['-x.sh']]])(
    '%j stops a start, and help only warns',
    async (files) => {
      const { loopx, read } = project({
        'default.sh': 'touch ran',
        ...Object.fromEntries(files.map((file) => [file, ''])),
      });
      const [start, help] = [expectExit(await loopx('-n', '1'), 2), expectExit(await loopx('-h'), 0)];
      for (const { stderr } of [start, help]) for (const file of files) expect(stderr).toContain(`.loopx/${file}`);
      expect(read('ran')).toBeUndefined();
    },
  );

  test('help lists the scripts and nothing else, and one may be called help', async () => {
    const { loopx } = project({
      'help.sh': 'echo mine',
      'b.tsx': '',
      'b.d.ts': '',
      '._b.sh': '',
      'notes.md': '',
      'lib.ts/c.ts': '',
    });
    expect(await printed(loopx('--help'))).toMatch(/Scripts:\n {2}b +.loopx\/b.tsx\n {2}help +.loopx\/help.sh\n$/);
    expect(await printed(loopx('help', '-n1'))).toBe('mine\n');
  });
});

describe('plain commands', () => {
  test('arguments arrive as they are, and the scripts folder does not matter', async () => {
    const { loopx } = project({ 'env.sh': '' });
    expect(await printed(loopx('-n', '2', '--', 'printf', '%s|', '$HOME *', '-n', '--'))).toBe(
      '$HOME *|-n|--|\n'.repeat(2),
    );
    expect(await printed(loopx('-n', '1', '--', 'env'))).toContain('LOOPX_BIN=');
  });

  test('a pipeline loops until it says stop, or fails', async () => {
    const { loopx } = project();
    const pipeline = `echo >> runs; if [ $(wc -l < runs) = 3 ]; then ${says({ stop: true })}; else echo on | tr a-z A-Z; fi`;
    expect(await printed(loopx('--shell', pipeline))).toBe('ON\nON\n');
    expect(expectExit(await loopx('--shell', 'exit 4'), 1).stderr).toContain('`exit 4` failed with exit code 4');
  });

  test('text shows while the command still runs', async () => {
    const { loopx, write } = project();
    const run = loopx('-n', '1', '--shell', 'echo early; until [ -e seen ]; do sleep 0.02; done; echo late');
    run.child.stdout.once('data', () => write({ seen: '' }));
    expect(await printed(run)).toBe('early\nlate\n');
  });

  test('a slow reader loses nothing, and one that leaves ends the loop', async () => {
    const { bin, root } = project();
    const shell = (line) => execFileSync('bash', ['-c', line, bin], { cwd: root, encoding: 'utf8' });
    expect(shell('"$0" -n 2 -- seq 200000 | (sleep 1; wc -l)').trim()).toBe('400000');
    expect(shell('"$0" -- echo a | head -1; echo ${PIPESTATUS[0]}')).toBe('a\n141\n');
  });
});

describe('the command line', () => {
  test.each([
    [['--result', '-a "b"\n', '--goto', 'c'], { result: '-a "b"\n', goto: 'c' }],
    [['--stop', '--result', ''], { result: '', stop: true }],
    [['--stop', 'true'], { stop: true }],
    [['--stop', 'false'], { stop: false }],
  ])('output %j', async (args, output) => {
    expect(JSON.parse(await printed(project().loopx('output', ...args)))).toEqual(output);
  });

  test.each([
    [[], 'Create .loopx/default.sh'],
    [['-n', '-1'], 'whole number'],
    [['-n', '1.5'], '--max-iterations must be a whole number, 0 or more.\nSee `loopx --help`.'],
    [['env', 'lst'], '"lst" is an unknown command.\nDid you mean list?'],
    [['--shel', 'x'], 'Did you mean --shell'],
    [['a', 'b'], 'too many arguments'],
    [['-n', '2', 'echo', 'hi'], 'put -- before it: loopx -- echo hi'],
    [['a', '--', 'true'], 'exclude each other'],
    [['--'], 'command to loop is missing'],
    [['--shell', ' '], 'command to loop is missing'],
    [['--', 'no-such-program'], '`no-such-program` was not found'],
    [['output'], 'nothing to print'],
    [['output', '--stop', 'maybe'], 'true or false'],
  ])('%j is refused', async (args, message) => {
    expect(expectExit(await project().loopx(...args), 2).stderr).toContain(message);
  });
});

test('the example builds, takes the review back to the builder, and stops on approval', async () => {
  const { loopx, root, read, write } = project();
  cpSync('examples/loopx-build-review', root, { recursive: true });
  write({
    'builder.sh': 'cat >> prompts; echo >> builds; echo built',
    'reviewer.sh':
      'if [ $(wc -l < builds) = 2 ]; then echo "Not yet APPROVED: name it better."; else echo APPROVED; fi',
    'agents.env':
      'BUILDER=sh builder.sh\nREVIEWER=sh reviewer.sh\nCHECK=[ $(wc -l < builds) -gt 1 ] || { echo 1 test failed; false; }\n',
  });
  expect(await printed(loopx('-e', 'agents.env', '-n', '20'))).toMatch(/approved\.\n$/);
  expect(read('builds')).toHaveLength(3);
  expect(read('prompts')).toMatch(/1 test failed.*name it better/s);
});
