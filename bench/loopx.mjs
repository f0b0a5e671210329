// What an iteration of loopx costs, and whether its memory stays flat. Usage, after `npm run build`: node bench/loopx.mjs [ROUNDS]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { printMachine, printTable, verdict } from './support/report.mjs';
import { built, scratchFolder } from './support/scratch.mjs';
import { interleave, timeProcess } from './support/timing.mjs';

const SHELL_RUNS = 100;
const NODE_RUNS = 10;
const MEMORY_RUNS = 10_000;
const FLAT_MEGABYTES = 1;

const rounds = Number(process.argv[2] ?? 15);
const cwd = scratchFolder();
const cache = join(cwd, 'cache');
const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd, XDG_CACHE_HOME: cache } };
const loopx = (script, runs) => [process.execPath, [built('loopx.js'), script, '-n', String(runs)]];
const bashLoop = (runs, ...command) => [
  'bash',
  ['-c', `i=0; while ((i++ < ${runs})); do "$@"; done`, 'bash', ...command],
];

mkdirSync(join(cwd, '.loopx/lib'), { recursive: true });
for (const [name, text] of Object.entries({
  'shell.sh': 'echo tick\n',
  'hop.sh': `echo '{"result":"tick","goto":"hop"}'\n`,
  'typed.ts': 'import { output } from "loopx";\nimport { word } from "./lib/word.ts";\noutput({ result: word });\n',
  'lib/word.ts': 'export const word: string = "tick";\n',
})) {
  writeFileSync(join(cwd, '.loopx', name), text);
}

/** Calls back on each line that a loop prints, which is once an iteration. */
async function follow([command, args], expected, onLine) {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'inherit'] });
  let lines = 0;
  for await (const _ of createInterface(child.stdout)) onLine(++lines);
  if (lines !== expected) throw new Error(`${args.join(' ')} printed ${lines} lines, not ${expected}.`);
}

/** From the first line to the last, so that neither loop's own start counts. */
const perIteration = (runs, commandLine) => async () => {
  const times = [];
  await follow(commandLine(runs + 1), runs + 1, () => times.push(performance.now()));
  return (times.at(-1) - times[0]) / runs;
};

const times = await interleave(
  {
    bash: perIteration(SHELL_RUNS, (runs) => bashLoop(runs, 'bash', '.loopx/shell.sh')),
    shell: perIteration(SHELL_RUNS, (runs) => loopx('shell', runs)),
    node: () => timeProcess(...bashLoop(NODE_RUNS, process.execPath, '-e', '0'), options) / NODE_RUNS,
    typed: perIteration(NODE_RUNS, (runs) => loopx('typed', runs)),
  },
  rounds,
);
const { cold } = await interleave(
  {
    cold: () => {
      rmSync(cache, { recursive: true });
      return timeProcess(...loopx('typed', 1), options);
    },
  },
  3,
);

const { bash, shell, node, typed } = times;
const row = (what, { best, median }, target = '') => ({ what, 'best ms': best, 'median ms': median, target });
const [shellRatio, shellExtra, typedRatio] = [shell.best / bash.best, shell.best - bash.best, typed.best / node.best];
printMachine();
printTable([
  row('a shell script in a bash `while` loop', bash),
  row(
    'the same in loopx',
    shell,
    verdict(`${shellExtra.toFixed(1)} ms more; 5 ms or 1.5 times allowed`, shellRatio <= 1.5 || shellExtra <= 5),
  ),
  row('`node -e 0` in a bash `while` loop', node),
  row('a TypeScript script in loopx', typed, verdict(`${typedRatio.toFixed(2)} times; 2 allowed`, typedRatio <= 2)),
  row("that script's first run, with loopx's start and the compile", cold),
]);

// Resident memory rises and falls with the collector, so the verdict is on what survives a collection.
const probe = ['--expose-gc', '--import', new URL('support/memory-probe.mjs', import.meta.url).href];
const [program, args] = loopx('hop', MEMORY_RUNS + 100);
const child = spawn(program, [...probe, ...args], { ...options, stdio: ['ignore', 'pipe', 'inherit', 'ipc'] });
const samples = [];
let iteration = 0;
for await (const _ of createInterface(child.stdout)) {
  if (++iteration % (MEMORY_RUNS / 5) !== 0) continue;
  child.send('measure');
  const [{ heapUsed, rss }] = await once(child, 'message');
  samples.push({ iteration: String(iteration), 'live heap MB': heapUsed / 1e6, 'resident MB': rss / 1e6 });
}
if (samples.length !== 5) throw new Error(`The loop ended after ${iteration} iterations.`);
const growth = samples.at(-1)['live heap MB'] - samples[0]['live heap MB'];
samples.at(-1).target = verdict(`live heap within ${FLAT_MEGABYTES} MB of the first row`, growth <= FLAT_MEGABYTES);
printTable(samples);
