import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../../src/system/process-table.ts';
import { expectExit, feature, listProcesses, project, until } from '../../support/product.ts';
import { writeFiles } from '../../support/repository.ts';

const NOT_WORK = ['.planning', '.ralph-state', 'node_modules'];

export const isRunning = (pid) => identify(pid) !== undefined;

/** The live processes whose command line names this project's stage. */
export const processesOf = ({ stage }) => listProcesses().filter(({ args }) => args.includes(stage));

export const TRACKED_USER_FILES = {
  '.gitignore': '.env\nnode_modules\n',
  'staged.txt': 'committed\n',
  'edited.txt': 'committed\n',
  'deleted.txt': 'committed\n',
};

/** One of each kind of uncommitted change, on top of `TRACKED_USER_FILES`. */
export function addUserWork(demo) {
  demo.write({ 'staged.txt': 'staged\n' });
  demo.git('add', 'staged.txt');
  demo.write({
    'staged.txt': 'staged, then edited\n',
    'edited.txt': 'edited\n',
    'deleted.txt': null,
    'my notes/идеи.txt': 'untracked\n',
    '.env': 'MODE=mine\n',
  });
}

/** All that differs from HEAD, in the index and in the files. */
export function uncommitted(demo) {
  const untracked = demo.git('ls-files', '-z', '--others', ...NOT_WORK.map((name) => `--exclude=${name}`));
  const paths = untracked.split('\0').filter(Boolean);
  return {
    staged: demo.git('diff', '--cached'),
    unstaged: demo.git('diff'),
    untracked: Object.fromEntries(paths.map((path) => [path, demo.read(path)])),
  };
}

export const double = feature('double');
export const triple = feature('triple', { factor: 3 });
export const DOUBLE = 'feat(section-01): double';
export const TRIPLE = 'feat(section-02): triple';

/** A run whose agent hangs the first time that it comes to `step`, after doing `action`. */
export async function hangingRun({
  step = 'green:double',
  action = {},
  next = double.green,
  prepare,
  ...options
} = {}) {
  const demo = project({
    ...options,
    script: { ...options.script, [step]: [{ ...action, hang: true, once: true }, next] },
  });
  prepare?.(demo);
  const running = demo.run();
  return { demo, running, agent: await demo.untilHanging() };
}

/** The same, after SIGKILL, once the reaper has ended what was left. */
export async function killedRun(options = {}) {
  const { demo, running } = await hangingRun(options);
  running.child.kill('SIGKILL');
  await running;
  await until(() => demo.has(`.git/angry-ralph/processes/${running.child.pid}/quiet-since`), 'the reaper');
  await untilClockTicks(demo);
  return demo;
}

/** File times are coarse: what a test writes next must be later than all before it. */
async function untilClockTicks({ stage }) {
  const stamp = () => {
    writeFiles(stage, { tick: '' });
    return statSync(join(stage, 'tick')).ctimeMs;
  };
  const first = stamp();
  await until(() => stamp() > first);
}

/** A run of two sections that is paused between them. */
export async function halfDoneRun(options = {}) {
  const demo = project({ features: [double, triple], ...options });
  expectExit(await demo.run('--max-calls', '6'), 4);
  return demo;
}

/** Makes the scripted builder speak claude's stream, at $0.25 and 110 tokens a call. `text` in a script passes as it is. */
export function asClaude(demo, settings = {}) {
  const config = JSON.parse(readFileSync(join(demo.stage, 'angry-ralph/config.yaml'), 'utf8'));
  const program = `#!${process.execPath}
const [program, ...args] = ${JSON.stringify(config.agents.maker.command)};
const input = require('node:fs').readFileSync(process.env.ANGRY_RALPH_PROMPT_FILE);
const result = require('node:child_process').execFileSync(program, args, { input, encoding: 'utf8' });
const usage = { input_tokens: 100, output_tokens: 10 };
const event = { type: 'result', subtype: 'success', is_error: false, result, total_cost_usd: 0.25, usage };
console.log(result.startsWith('{"type"') ? result : JSON.stringify(event));
if (process.env.LINGER) setInterval(() => {}, 1000);
`;
  config.agents.maker = { use: 'claude', bin: join(demo.stage, 'claude.cjs'), ...settings };
  writeFiles(demo.stage, { 'claude.cjs': program, 'angry-ralph/config.yaml': JSON.stringify(config) });
  return demo;
}

/** The files under `folder` that hold `text`, git's compressed objects aside. */
export function filesHolding(folder, text) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return files.filter((name) => readFileSync(join(folder, name)).includes(text));
}
