import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { angryRalph, expectExit, feature, project } from '../../support/product.ts';
import { folder, git, writeFiles } from '../../support/repository.ts';

const ADDRESS = 'https://github.example/o/r/pull/7';

/** Stands in for gh. It fails a subcommand with the text of the file `fail-<subcommand>`, where that exists. */
const GH = `#!${process.execPath}
const { appendFileSync, existsSync, readFileSync } = require('node:fs');
const args = process.argv.slice(2);
const body = args.includes('--body-file') ? readFileSync(args[args.indexOf('--body-file') + 1], 'utf8') : undefined;
appendFileSync(__dirname + '/calls', JSON.stringify({ args, body }) + '\\n');
const failure = __dirname + '/fail-' + args[1];
if (existsSync(failure)) console.error(readFileSync(failure, 'utf8')), process.exit(1);
if (args[0] === 'pr') console.log('${ADDRESS}');
`;

function hosted(options = {}) {
  const demo = project(options);
  const [remote, bin] = [folder(), folder({ gh: GH })];
  git(remote, 'init', '-q', '--bare');
  demo.git('remote', 'add', 'origin', remote);
  demo.git('push', '-q', 'origin', 'main');
  const env = { ...demo.env, PATH: `${bin}${delimiter}${process.env.PATH}` };
  const logged = () =>
    existsSync(join(bin, 'calls')) ? readFileSync(join(bin, 'calls'), 'utf8').trim().split('\n') : [];
  return {
    ...demo,
    cli: (...args) => angryRalph(demo.root, args, { env }),
    fail: (subcommand, text) => writeFiles(bin, { [`fail-${subcommand}`]: text }),
    gh: (subcommand) =>
      logged()
        .map((line) => JSON.parse(line))
        .filter(({ args }) => !subcommand || args[1] === subcommand),
    pushed: () => git(remote, 'for-each-ref', '--format=%(objectname)', 'refs/heads/work'),
  };
}

const RUN = ['spec.md', '--auto', '--branch', 'work'];

describe('--pr', () => {
  it('pushes and opens a pull request with the report, once a paused run is complete', async () => {
    const demo = hosted({ config: { notify: 'echo "$ANGRY_RALPH_PULL_REQUEST" > "$XDG_CONFIG_HOME/told"' } });
    expectExit(await demo.cli(...RUN, '--pr', '--max-calls', '2'), 4);
    expect(demo.pushed()).toBe('');
    const { stdout } = expectExit(await demo.cli('resume', '--max-calls', 'none', '--json'), 0);

    const last = JSON.parse(stdout.trim().split('\n').at(-1));
    expect(last).toMatchObject({ type: 'run_ended', summary: expect.stringContaining(ADDRESS) });
    expect(demo.pushed()).toBe(demo.git('rev-parse', 'HEAD'));
    const [{ args, body }] = demo.gh('create');
    expect(args.slice(0, -2)).toEqual(['pr', 'create', '--head', 'work', '--title', 'Spec']);
    expect(body).toMatch(/May I merge this\? Yes.*double multiplies/s);
    expect(readFileSync(join(demo.stage, 'told'), 'utf8')).toBe(`${ADDRESS}\n`);
  });

  it('does nothing unless it is asked', async () => {
    const demo = hosted();
    expectExit(await demo.cli(...RUN), 0);
    expect([demo.pushed(), demo.gh()]).toEqual(['', []]);
  });

  it('refuses before any model is paid where it could not work', async () => {
    const demo = hosted();
    const refusal = async (...args) => expectExit(await demo.cli(...args, '--pr'), 2).stderr;
    expect(await refusal('spec.md', '--auto')).toContain('the default branch of origin');
    demo.git('commit', '--allow-empty', '-m', 'chore: theirs');
    demo.git('push', '-q', 'origin', 'HEAD:work');
    demo.git('reset', '--hard', 'HEAD~1');
    expect(await refusal(...RUN)).toContain('could not push work');
    demo.git('remote', 'set-url', 'origin', join(demo.stage, 'nowhere'));
    expect(await refusal(...RUN)).toContain('cannot reach the remote');
    demo.fail('status', 'You are not logged into any GitHub hosts.');
    expect(await refusal(...RUN)).toContain('gh auth login');
    demo.git('remote', 'remove', 'origin');
    expect(await refusal(...RUN)).toContain('no remote');
    expect([demo.calls(), demo.git('branch', '--show-current')]).toEqual([[], 'main']);
  });

  it('waits for a person where gh fails, and can be tried again without a run', async () => {
    const demo = hosted();
    demo.fail('create', 'HTTP 502');
    expect(expectExit(await demo.cli(...RUN, '--pr'), 3).stderr).toMatch(/HTTP 502.*angry-ralph report --pr/s);
    expect((await demo.status()).state).toBe('complete');
    demo.fail('create', 'a pull request for branch "work" into branch "main" already exists');
    expect(expectExit(await demo.cli('report', '--pr'), 0).stdout).toBe(`${ADDRESS}\n`);
    expect(demo.gh('comment')[0].body).toContain('May I merge this?');
  });

  it('pushes nothing of a failed run, until a draft is asked for', async () => {
    const demo = hosted({ features: [feature('double'), feature('triple')], script: { 'green:triple': {} } });
    expectExit(await demo.cli(...RUN, '--pr', '--max-tdd-iterations', '1'), 1);
    expect(demo.pushed()).toBe('');
    expectExit(await demo.cli('report', '--pr'), 0);
    expect(demo.gh('create')[0].args).toContain('--draft');
  });
});
