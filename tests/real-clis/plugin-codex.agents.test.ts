import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { pathWithCli, runProgram } from '../plugin/support.ts';
import { angryRalph, BASE_FILES, expectExit } from '../support/product.ts';
import { folder, repository, writeFiles } from '../support/repository.ts';
import { startClis } from './support/clis.ts';
import { script } from './support/codex.ts';

const run = (cmd) => `await tools.exec_command(${JSON.stringify({ cmd, login: false, yield_time_ms: 30_000 })})`;

async function start(...commands) {
  const tools = commands.map((command) => (typeof command === 'string' ? script(`text(${run(command)})`) : command));
  const clis = await startClis(() => ({ tools, reply: 'Done.' }));
  onTestFinished(clis.close);
  const env = { ...clis.env, PATH: pathWithCli(clis.env.PATH), HOME: clis.env.HOME };
  const root = repository(BASE_FILES);
  onTestFinished(async () => void (await angryRalph(root, ['cancel'], { env })));
  const codex = async (...args) => expectExit(await runProgram(env, root, 'codex', ...args), 0);
  /** Gives what each command printed. */
  const converse = async () => {
    const task = join(folder({ 'task.md': 'Use the skill.\n' }), 'task.md');
    await codex('exec', '--sandbox', 'workspace-write', `Your task is in this file:\n${task}`);
    return clis.calls[0].outputs;
  };
  return { env, root, codex, converse };
}

const START = 'angry-ralph run spec.md --builder host --detach';
const RULES = { '.codex/rules/default.rules': 'prefix_rule(pattern=["angry-ralph"], decision="allow")\n' };

describe('Codex', () => {
  it('lists the installed skills', async () => {
    const { env, root, codex } = await start();
    const listing = async () => (await codex('debug', 'prompt-input', 'Hello')).stdout;
    expect(await listing()).not.toContain('ralph-wiggum-codex');
    expectExit(await angryRalph(root, ['plugin', 'install', 'codex'], { env }), 0);
    const listed = await listing();
    for (const name of ['angry-ralph', 'ralph-prompt-generator', 'ralph-wiggum-codex'])
      expect(listed).toContain(`${name}/SKILL.md`);
  });

  it('is told when its sandbox keeps a run from starting', async () => {
    const [output] = await (await start(START)).converse();
    expect(output).toMatch(/inside Codex's sandbox, where \.git.*escalated permissions/s);
  });

  it('drives a run once the prefix is allowed outside the sandbox, and does not review itself', async () => {
    const { env, root, converse } = await start(START, 'angry-ralph next');
    writeFiles(env.HOME, RULES);
    const outputs = await converse();
    expect(outputs[1]).toContain('Request:   decompose');
    expect(outputs.join()).not.toContain('sandbox');
    expect(readFileSync(join(root, '.ralph-state/events.jsonl'), 'utf8')).toContain('(gemini and claude)');
  });

  it('edits and tests in the workspace from inside its sandbox', async () => {
    const work = script(`
      const { workspace } = JSON.parse((${run('angry-ralph next --json')}).output);
      await tools.apply_patch('*** Begin Patch\\n*** Add File: ' + workspace + '/a.js\\n+1\\n*** End Patch\\n');
      const cmd = 'cp a.js b.js && node --test && git status --short';
      text(await tools.exec_command({ cmd, workdir: workspace, login: false, yield_time_ms: 30000 }));`);
    const fix = "angry-ralph fix Broken --test 'node --test' --auto --builder host --detach";
    const { env, root, converse } = await start(fix, work);
    writeFiles(env.HOME, RULES);
    expect((await converse())[1]).toContain('?? a.js\\n?? b.js');
    expect(existsSync(join(root, 'a.js'))).toBe(false);

    const { workspace } = JSON.parse((await angryRalph(root, ['next', '--json'], { env })).stdout);
    await angryRalph(root, ['cancel'], { env });
    expectExit(await angryRalph(root, ['resume', '--detach'], { env }), 0);
    expect(JSON.parse((await angryRalph(root, ['next', '--json'], { env })).stdout)).toMatchObject({ workspace });
  });
});
