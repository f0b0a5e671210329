import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { built, scratchFolder } from '../support/scratch.mjs';

export const AGENT = fileURLToPath(new URL('agent.sh', import.meta.url));
const TEST_HEAD = "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n";

export function write(path, content, options) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, options);
}

/** A repository with a home of its own, and `fillers` small files beside these. */
export function repository(files, fillers = 0) {
  const [root, home] = [scratchFolder(), scratchFolder()];
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home };
  write(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
  for (const [path, content] of Object.entries(files)) write(join(root, path), content);
  for (let index = 0; index < fillers; index++) write(join(root, `data/${index % 1000}/${index}.txt`), `${index}\n`);
  const git = (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8' }).trim();
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-q', '-m', 'Start');
  return { root, home, env, git };
}

/**
 * A project whose sections, `{ after: [index], delay, size }`, each add a function and its test. `delay` is the seconds
 * that each of its calls takes. `testsPerFile` sections in a row share a test file.
 */
export function project(tasks, { delay = 0, testsPerFile = 1, fillers = 0 } = {}) {
  const made = repository({ 'package.json': '{ "type": "module" }\n', 'spec.md': 'Functions that add.\n' }, fillers);
  const stage = join(made.home, 'stage');
  const nameOf = (index) => `add${String(index).padStart(3, '0')}`;
  const ids = tasks.map((_, index) => `section-${String(index + 1).padStart(2, '0')}-${nameOf(index)}`);
  let tests = '';
  const sections = tasks.map((task, index) => {
    const name = nameOf(index);
    const [source, test] = [`src/${name}.js`, `test/${Math.floor(index / testsPerFile)}.test.js`];
    const define = (body) => `export function ${name}(n) {\n  ${body}\n}\n`;
    tests = `${index % testsPerFile === 0 ? TEST_HEAD : tests}import { ${name} } from '../${source}';\n`;
    tests += `test('${name} adds', () => assert.equal(${name}(1), ${index + 1}));\n`;
    const own = join(stage, ids[index]);
    write(join(own, 'delay'), `${task.delay ?? delay}\n`);
    write(join(own, 'red', test), tests);
    write(join(own, 'red', source), define("throw new Error('not implemented');"));
    write(join(own, 'green', source), define(`return n + ${index};`));
    const contracts = [{ name: `${name} adds`, input: '1', expected: `${index + 1}` }];
    const depends_on = (task.after ?? []).map(nameOf);
    return {
      name,
      kind: 'feature',
      scope: `Export ${name}(n).`,
      size: task.size,
      depends_on,
      files: [source, test],
      requirements: [name],
      contracts,
    };
  });
  const requirements = sections.map(({ name }) => ({ id: name, text: `There is a function ${name}.` }));
  write(join(stage, 'all/delay'), `${delay}\n`);
  write(join(stage, 'decompose.json'), JSON.stringify({ summary: 'Functions.' }));
  write(join(stage, 'plan.json'), JSON.stringify({ overview: 'One module a function.', requirements, sections }));
  const config = {
    builder: 'stand-in',
    reviewers: [],
    test: 'node --test',
    agents: { 'stand-in': { command: [AGENT, stage] } },
  };
  write(join(made.home, '.config/angry-ralph/config.yaml'), JSON.stringify(config));
  return { ...made, stage, ids };
}

/** Runs the whole pipeline. Gives its time, its peak memory and its journal. A failure is never a measurement. */
export function runPipeline({ root, home, env, ids, git }, ...flags) {
  const [meter, peak] = [join(home, 'meter.cjs'), join(home, 'peak')];
  write(
    meter,
    `process.on('exit', () => require('fs').writeFileSync('${peak}', \`\${process.resourceUsage().maxRSS}\`));`,
  );
  const start = performance.now();
  const args = ['--require', meter, built('angry-ralph.js'), 'spec.md', '--auto', ...flags];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: root, env, maxBuffer: 1 << 28 });
  const wallMs = performance.now() - start;
  if (status !== 0 || Number(git('rev-list', '--count', 'HEAD')) !== ids.length + 1)
    throw new Error(`The run failed:\n${stderr}`);

  const lines = readFileSync(join(root, '.ralph-state/events.jsonl'), 'utf8').trim().split('\n');
  const events = lines.map((line) => JSON.parse(line));
  const suiteRuns = events.filter(({ type }) => type === 'command_finished');
  const [begun, ended] = events.filter(({ phase }) => phase === 'execute').map(({ time }) => Date.parse(time));
  const inSuites = suiteRuns.reduce((sum, { section, duration_ms }) => sum + (section ? duration_ms : 0), 0);
  const peakMb = (Number(readFileSync(peak, 'utf8')) * 1024) / 1e6;
  return {
    wallMs,
    executeMs: ended - begun,
    peakMb,
    suiteRuns,
    ownMsPerSection: (ended - begun - inSuites) / ids.length,
  };
}
