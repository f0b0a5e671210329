// Memory, time and prompt size over a long loop: node bench/loops.mjs [iterations] [loop|work]. Build first.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { printMachine, printTable, verdict } from './support/report.mjs';
import { built, scratchFolder } from './support/scratch.mjs';
import { summarize } from './support/timing.mjs';

const ITERATIONS = Number(process.argv[2] ?? 1000);
const COMMANDS = process.argv[3] ? [process.argv[3]] : ['loop', 'work'];
const TENTH = Math.ceil(ITERATIONS / 10);
const SAMPLED = [TENTH, 5 * TENTH, ITERATIONS - 1];
const MEGABYTE = 1024 * 1024;
const PROBE = new URL('./support/memory-probe.mjs', import.meta.url).href;

// Changes a file and says 2 KB in every call, and is never done.
const AGENT = `say=$(printf '%02000d' "$ANGRY_RALPH_ATTEMPT")
if [ "$ANGRY_RALPH_STEP" = work-review ]; then
  echo '{"decision":"REVISE","assessment":"'$say'","feedback":"'$say'","evidence":["read"]}'
else
  wc -c >> "$1"
  echo "$say" > progress.txt
  echo '{"status":"IN_PROGRESS","assessment":"'$say'","evidence":["ran"],"next_step":"more"}'
fi`;

function start(command, stage, sizesFile) {
  const root = join(stage, 'project');
  mkdirSync(root);
  execFileSync('git', ['init', '--quiet', root]);
  writeFileSync(sizesFile, '');
  const bench = { command: ['/bin/sh', '-c', AGENT, 'agent', sizesFile], sandbox_write: [sizesFile] };
  const config = { builder: 'bench', agents: { bench } };
  writeFileSync(join(stage, 'config.yaml'), JSON.stringify(config));
  const args = [command, 'Never finish.', '--json', '--config', '../config.yaml', '--max-iterations', ITERATIONS];
  return spawn(process.execPath, ['--expose-gc', '--import', PROBE, built('angry-ralph.js'), ...args], {
    cwd: root,
    env: { ...process.env, XDG_CONFIG_HOME: stage },
    stdio: ['ignore', 'pipe', 'ignore', 'ipc'],
  });
}

async function measure(command) {
  const stage = scratchFolder();
  const sizesFile = join(stage, 'prompt-sizes');
  const child = start(command, stage, sizesFile);
  const [memory, endedAt] = [[], []];
  child.on('message', (usage) => memory.push(usage));
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { type, iteration, time } = JSON.parse(line);
    if (type !== 'iteration_finished') return;
    endedAt.push(Date.parse(time));
    if (SAMPLED.includes(iteration)) child.send('sample');
  });
  await once(child, 'close');
  if (endedAt.length !== ITERATIONS) throw new Error(`${command} ended after ${endedAt.length} iterations.`);

  const sizes = readFileSync(sizesFile, 'utf8').trim().split(/\s+/).map(Number);
  const durations = endedAt.slice(1).map((time, index) => time - endedAt[index]);
  return SAMPLED.map((iteration, index) => ({
    command,
    iteration: String(iteration),
    'live heap, MB': memory[index].heapUsed / MEGABYTE,
    'resident, MB': memory[index].rss / MEGABYTE,
    'prompt, bytes': String(sizes[iteration - 1]),
    'ms an iteration': summarize(durations.slice(iteration - TENTH, iteration)).median,
  }));
}

printMachine();
for (const command of COMMANDS) {
  const rows = await measure(command);
  const growth = (column) => rows.at(-1)[column] - rows[0][column];
  printTable(rows);
  console.log(verdict('The live heap grows by less than 3 MB', growth('live heap, MB') < 3));
  console.log(`${verdict('The prompt grows by less than 20 bytes', growth('prompt, bytes') < 20)}\n`);
}
