// The CLI's peak memory while its agent prints 1 GB. Usage, after `npm run build`: node bench/memory.mjs
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { printMachine, printTable, verdict } from './support/report.mjs';
import { built, scratchFolder } from './support/scratch.mjs';

const LIMIT_MB = 200;
const GIGABYTE = 'head -c 1000000000';
const REPLY = JSON.stringify({ summary: 'One unit.' });
const lines = (event) => `yes '${JSON.stringify(event)}' | ${GIGABYTE}`;
const print = (event) => `printf '\\n%s\\n' '${JSON.stringify(event)}'`;
const prose = 'x'.repeat(200);

// An agent, how it prints, its script, and how the call must end.
const CASES = [
  ['command', 'nothing but its reply', `echo '${REPLY}'`, 'reply'],
  ['command', '1 GB as its reply', lines(prose), 'failed'],
  ['command', '1 GB of lines on stderr', `${lines(prose)} >&2; echo '${REPLY}'`, 'reply'],
  ['command', '1 GB in one line on stderr', `${GIGABYTE} /dev/zero >&2; echo '${REPLY}'`, 'reply'],
  [
    'claude',
    '1 GB of events',
    `${lines({ type: 'assistant', message: { content: [{ type: 'text', text: prose }] } })}; ${print({ type: 'result', result: REPLY })}`,
    'reply',
  ],
  ['claude', '1 GB in one line', `${GIGABYTE} /dev/zero; ${print({ type: 'result', result: REPLY })}`, 'reply'],
];

const home = scratchFolder();
const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home };
const [agent, meter, peak] = ['agent', 'meter.cjs', 'peak'].map((name) => join(home, name));
writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
writeFileSync(
  meter,
  `process.on('exit', () => require('fs').writeFileSync('${peak}', \`\${process.resourceUsage().maxRSS}\`));`,
);

function measure([kind, prints, script, expected]) {
  const cwd = scratchFolder();
  const loud = kind === 'command' ? { command: [agent] } : { use: kind, bin: agent };
  writeFileSync(agent, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  writeFileSync(join(cwd, 'spec.md'), 'A function that doubles.\n');
  writeFileSync(join(cwd, 'angry-ralph.yaml'), JSON.stringify({ builder: 'loud', reviewers: [], agents: { loud } }));
  execFileSync('git', ['init', '-q'], { cwd, env });
  const args = ['--require', meter, built('angry-ralph.js'), 'architect', 'spec.md', '--auto', '--max-calls', '1'];
  const { stderr } = spawnSync(process.execPath, args, { cwd, env });
  if (!readFileSync(join(cwd, '.ralph-state/events.jsonl'), 'utf8').includes(`"outcome":"${expected}"`)) {
    throw new Error(`The call did not end as "${expected}":\n${stderr}`);
  }
  const megabytes = (Number(readFileSync(peak, 'utf8')) * 1024) / 1e6;
  return { agent: kind, prints, 'peak (MB)': megabytes, target: verdict(`under ${LIMIT_MB}`, megabytes < LIMIT_MB) };
}

printMachine();
printTable(CASES.map(measure));
