import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { commit, folder, git, repository, writeFiles } from './repository.ts';

export const BIN = resolve('dist/angry-ralph.js');
const SCRIPTED_AGENT = resolve('tests/support/scripted-agent.mjs');

/** A test's run is over before optimising its code or collecting its small heap can pay off. */
const SHORT_LIVED = ['--no-opt', '--liftoff-only', '--single-threaded-gc', '--initial-old-space-size=256'];
/** Any V8 flag makes Node compile its own modules anew, which costs these commands more than it saves. */
const QUICK_COMMANDS = ['status', 'hook', '--version'];

/** Starts the built CLI. The promise gives `{ code, stdout, stderr, output }`, and has the process as `child`. */
export function angryRalph(cwd, args, { env = {}, input = '', bin = BIN, wrapper = [] } = {}) {
  const flags = QUICK_COMMANDS.includes(args[0]) ? [] : SHORT_LIVED;
  const [program, ...words] = [...wrapper, process.execPath, ...flags, bin, ...args];
  const child = spawn(program, words, {
    cwd,
    env: { ...process.env, ANGRY_RALPH_DEBUG: '1', ...env },
  });
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (chunk) => (printed[stream] += chunk));
  child.stdin.on('error', () => {}).end(input);
  const ended = new Promise((done) => {
    child.on('close', (code, signal) => done({ code, signal, ...printed, output: printed.stderr + printed.stdout }));
  });
  return Object.assign(ended, { child });
}

export function listProcesses() {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).trim().split('\n');
  return lines.map((line) => ({ pid: Number.parseInt(line, 10), args: line.replace(/^ *\d+ /, '').trim() }));
}

export async function until(condition, what = 'a condition') {
  for (let tries = 0; tries < 3000; tries++) {
    const value = await condition();
    if (value) return value;
    await setTimeout(20);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** A plan's section, with the red and green steps that build it honestly: a function that multiplies by `factor`. */
export function feature(name, { factor = 2, ...overrides } = {}) {
  const source = `src/${name}.js`;
  const test = `test/${name}.test.js`;
  const contract = `${name} multiplies`;
  return {
    source,
    test,
    section: {
      name,
      kind: 'feature',
      scope: `Export ${name}(n), which gives n times ${factor}.`,
      depends_on: [],
      files: [source, test],
      requirements: [`R-${name}`],
      acceptance: [],
      contracts: [{ name: contract, input: '3', expected: String(3 * factor) }],
      ...overrides,
    },
    red: {
      files: {
        [source]: `export function ${name}(n) {\n  throw new Error('not implemented');\n}\n`,
        [test]: testFile(name, contract, `assert.equal(${name}(3), ${3 * factor});`),
      },
    },
    green: { files: { [source]: implementation(name, `n * ${factor}`) } },
  };
}

export function implementation(name, expression) {
  return `export function ${name}(n) {\n  return ${expression};\n}\n`;
}

export function testFile(name, title, body) {
  return [
    "import assert from 'node:assert/strict';",
    "import { test } from 'node:test';",
    `import { ${name} } from '../src/${name}.js';`,
    '',
    `test('${title}', () => {\n  ${body}\n});\n`,
  ].join('\n');
}

export function planOf(features, overrides = {}) {
  return {
    spec: 'Small functions that multiply.',
    overview: 'One module a function, under src/.',
    test_command: 'node --test',
    requirements: features.map(({ section: { name } }) => ({ id: `R-${name}`, text: `There is a function ${name}.` })),
    sections: features.map(({ section }) => section),
    ...overrides,
  };
}

/** The script of a run in which every step is done well. */
export function honestScript(features) {
  return {
    decompose: { reply: { summary: 'Small functions.', units: [{ name: 'all', scope: 'Everything.' }] } },
    plan: { reply: planOf(features) },
    ...Object.fromEntries(
      features.flatMap(({ section: { name }, red, green }) => [
        [`red:${name}`, red],
        [`green:${name}`, green],
      ]),
    ),
  };
}

/** With these no two steps overlap, so a test can count and list calls. `DEFAULT_FLOW` takes them back. */
const IN_ORDER = { thorough: true, scenarios: false };
export const DEFAULT_FLOW = { thorough: undefined, scenarios: undefined };

export const BASE_FILES = {
  'package.json': '{ "type": "module" }\n',
  'spec.md': '# Spec\n\nFunctions that multiply.\n',
};

/**
 * A real repository and a scripted team: the builder `maker`, and `critic` and `sceptic` as reviewers on request.
 * The configuration lies outside the repository, as the user's own.
 */
export function project({
  features = [feature('double')],
  script = {},
  config = {},
  files = {},
  root = repository(BASE_FILES),
} = {}) {
  const stage = folder({}, 'stage-');
  if (Object.keys(files).length > 0) commit(root, files, 'chore: set up');
  const command = [process.execPath, SCRIPTED_AGENT, stage];
  const agents = { maker: { command }, critic: { command }, sceptic: { command }, ...config.agents };
  const settings = { builder: 'maker', reviewers: [], test: 'node --test', ...IN_ORDER, ...config, agents };
  settings.sandbox_write = [stage, ...(config.sandbox_write ?? [])];
  const setScript = (changes) =>
    writeFiles(stage, { 'script.json': JSON.stringify({ ...honestScript(features), ...changes }) });
  writeFiles(stage, { 'angry-ralph/config.yaml': JSON.stringify(settings) });
  setScript(script);

  // A scripted step reaches the checkout through $CHECKOUT, to stand in for a user who works there meanwhile.
  const env = { XDG_CONFIG_HOME: stage, CHECKOUT: root };
  const cli = (...args) => angryRalph(root, args, { env });
  const read = (path) => readFileSync(join(root, path), 'utf8');
  const jsonLines = (path) =>
    existsSync(path)
      ? readFileSync(path, 'utf8')
          .split('\n')
          .filter(Boolean)
          .map((line) => JSON.parse(line))
      : [];
  // The examiner works beside the others, so it has no fixed place in the list.
  const calls = (step = undefined) =>
    jsonLines(join(stage, 'calls.jsonl')).filter((call) => (step ? call.step === step : call.step !== 'examine'));
  return {
    root,
    stage,
    env,
    cli,
    read,
    calls,
    setScript,
    run: (...args) => cli('spec.md', '--auto', ...args),
    status: async () => JSON.parse((await cli('status', '--json')).stdout),
    report: async () => JSON.parse((await cli('report', '--json')).stdout),
    git: (...args) => git(root, ...args),
    write: (changes) => writeFiles(root, changes),
    has: (path) => existsSync(join(root, path)),
    /** Such as `red:double`, in order. */
    steps: () => calls().map(({ step, name }) => (name && step !== 'plan' ? `${step}:${name}` : step)),
    events: (type) => jsonLines(join(root, '.ralph-state/events.jsonl')).filter((event) => event.type === type),
    /** The subjects of the commits that are not the test's own, oldest first. */
    commits: () =>
      git(root, 'log', '--reverse', '--format=%s')
        .split('\n')
        .filter((subject) => !subject.startsWith('chore: ')),
    /** Gives the pid of the agent, once one hangs. In the sandbox, the agent knows itself by another. */
    untilHanging: async () => {
      const mark = join(stage, 'hanging');
      const title = await until(() => existsSync(mark) && readFileSync(mark, 'utf8'), 'a hanging agent');
      return listProcesses().find(({ args }) => args === title).pid;
    },
  };
}

/** Shows all that was printed where the exit code is another. */
export function expectExit(result, code) {
  if (result.code !== code)
    throw new Error(`Expected exit ${code}, got ${result.code ?? result.signal}:\n${result.output}`);
  return result;
}
