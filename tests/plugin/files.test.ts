import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { angryRalph, expectExit } from '../support/product.ts';
import { folder } from '../support/repository.ts';
import { frontMatterOf, LOOP_FILE, loopText, pathWithCli } from './support.ts';

const read = (path) => readFileSync(path, 'utf8');
const SKILLS = ['angry-ralph', 'ralph-prompt-generator', 'ralph-wiggum-codex'];

describe('the plugin', () => {
  it("has the package's version, by which Claude Code knows an update", () => {
    expect(JSON.parse(read('plugin/.claude-plugin/plugin.json')).version).toBe(
      JSON.parse(read('package.json')).version,
    );
  });

  it.each(readdirSync('plugin/commands'))('%s is plain Markdown, and may run what it asks for', (name) => {
    const text = read(`plugin/commands/${name}`);
    expect(text).not.toMatch(/!`|```!/);
    expect(text.split('\n').filter((line) => line.includes('$') && line !== '$ARGUMENTS')).toEqual([]);
    expect(text).toContain('npm install -g');
    const [, command] = /(?:^ +|exactly `)(angry-ralph [\w -]+)/m.exec(text);
    expect(frontMatterOf(`plugin/commands/${name}`)['allowed-tools']).toContain(`Bash(${command})`);
  });

  it('gives the reader no tool that writes', () => {
    expect(frontMatterOf('plugin/agents/reader.md').tools).toBe('Read, Glob, Grep');
  });
});

describe("the plugin's Stop hook, from a path with a space and with only node on the PATH", () => {
  function stop(pathFrom) {
    const [plugin, bin, cwd] = [join(folder(), 'my plugin'), folder(), folder({ [LOOP_FILE]: loopText() })];
    cpSync('plugin', plugin, { recursive: true });
    chmodSync(join(plugin, 'hooks/call-cli.cjs'), 0o644);
    symlinkSync(process.execPath, join(bin, 'node'));
    const { command } = JSON.parse(read('plugin/hooks/hooks.json')).hooks.Stop[0].hooks[0];
    const env = { PATH: pathFrom(bin), CLAUDE_PLUGIN_ROOT: plugin };
    return spawnSync('/bin/sh', ['-c', command], { cwd, env, input: '{"session_id":"A"}', encoding: 'utf8' });
  }

  it.each([false, true])('reaches the CLI (through a shim: %s)', (asShim) => {
    expect(JSON.parse(stop((bin) => pathWithCli(bin, { asShim })).stdout).reason).toBe('Make it work.');
  });

  it('lets the stop happen where the CLI is missing', () => {
    expect(stop((bin) => bin)).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });

  it("lets it happen where the CLI fails with the exit code for 'block'", () => {
    const broken = folder({ 'angry-ralph': '#!/bin/sh\nexit 2\n' });
    chmodSync(join(broken, 'angry-ralph'), 0o755);
    expect(stop((bin) => `${broken}:${bin}`)).toMatchObject({ status: 0, stdout: '' });
  });
});

describe('angry-ralph plugin', () => {
  it('prints the path, and says what is missing for an install', async () => {
    expect((await angryRalph(folder(), ['plugin'])).stdout).toBe(`${resolve('plugin')}\n`);
    expect(expectExit(await angryRalph(folder(), ['plugin', 'install']), 2).stderr).toContain('claude was not found');
  });

  it('installs the skills, and keeps one of the same name', async () => {
    const home = folder({ 'skills/ralph-wiggum-codex/mine.sh': 'mine' });
    const install = () => angryRalph(home, ['plugin', 'install', 'codex'], { env: { CODEX_HOME: home, HOME: home } });
    const [, keptAt] = /kept in (.*)\.\n/.exec(expectExit(await install(), 0).stdout);
    expect(read(join(keptAt, 'mine.sh'))).toBe('mine');
    expect((await install()).stdout).not.toContain('kept');
    for (const name of SKILLS) {
      expect(frontMatterOf(join(home, '.agents/skills', name, 'SKILL.md')).name).toBe(name);
      expect(existsSync(join(home, '.agents/skills', name, 'agents/openai.yaml'))).toBe(true);
      expect(existsSync(join(home, 'skills', name))).toBe(false);
    }
  });
});
