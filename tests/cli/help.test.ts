import { expect, it } from 'vitest';
import { COMMANDS } from '../../src/cli/usage/index.ts';
import { allFlags, nameOf } from '../../src/cli/usage/usage.ts';
import { angryRalph, expectExit, project } from '../support/product.ts';
import { folder } from '../support/repository.ts';

it('lists every command on one line, under its purpose', async () => {
  const { stdout } = expectExit(await angryRalph(folder(), ['--help']), 0);
  for (const [name, { summary }] of Object.entries(COMMANDS))
    expect(stdout.replace(/ +/g, ' ')).toContain(`\n ${name} ${summary}\n`);
  expect(stdout).toMatch(/\nMake a change, or fix a bug:\n {2}do .*\n {2}fix .*\n {2}diagnose .*\n\n/);
  expect(stdout).not.toContain('Commands:');
});

it.each([[['help', 'fix']], [['--json', '--branch', 'status', 'fix', '-h']]])(
  '%j shows the flags of fix',
  async (args) => {
    expect(expectExit(await angryRalph(folder(), args), 0).stdout).toMatch(
      /^Usage: angry-ralph fix [\s\S]*--max-tdd-iterations/,
    );
  },
);

it.each(Object.entries(COMMANDS))('%s hides and rewords only flags that it has', (_, usage) => {
  const names = allFlags(usage).map(nameOf);
  expect(names).toEqual(expect.arrayContaining([...(usage.unlisted ?? []), ...Object.keys(usage.reworded ?? {})]));
});

it('accepts a flag that means nothing to a command, and does not list it', async () => {
  const { cli } = project();
  expectExit(await cli('doctor', '--auto', '--notify', 'true'), 0);
  const [doctor, review] = await Promise.all([cli('doctor', '--help'), cli('review', '--help')]);
  expect(doctor.stdout.match(/--[a-z-]+/g)).toEqual([
    '--builder',
    '--reviewers',
    '--sandbox',
    '--test',
    '--help',
    '--cwd',
    '--config',
    '--json',
    '--version',
  ]);
  expect(review.stdout).not.toMatch(/--jobs|-pr |Side by side/);
});
