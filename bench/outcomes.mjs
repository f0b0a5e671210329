// The same job by one plain call and by angry-ralph, scored on tests that neither saw. It calls a real model, and costs what
// that costs. Usage, after `npm run build`:
//   node bench/outcomes.mjs --plain '<a command that takes its prompt on stdin>' [job...] [-- <flags of angry-ralph>]
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runOurs, runPlain } from './outcomes/arms.mjs';
import { JOBS } from './outcomes/jobs.mjs';
import { commitAll } from './outcomes/shell.mjs';
import { printMachine, printTable, verdict } from './support/report.mjs';

const TARGETS = { run: { ratio: 3, calls: 9 }, do: { ratio: 1.5, calls: 2 } };

const own = process.argv.slice(2);
const flags = own.includes('--') ? own.splice(own.indexOf('--')).slice(1) : [];
const { values, positionals } = parseArgs({
  args: own,
  options: { plain: { type: 'string' } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(JOBS);
const unknown = names.find((name) => !(name in JOBS));
if (unknown) throw new Error(`There is no job "${unknown}". Choose from: ${Object.keys(JOBS).join(', ')}.`);
if (!values.plain) throw new Error('Name the plain call with --plain. docs/performance.md has examples.');

// Kept, so that the two results can be read.
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'angry-ralph-outcomes-')));
console.error(`Working in ${folder}`);
printMachine();
const rows = [];
for (const name of names) rows.push(...(await compare(name, JOBS[name])));
printTable(rows);

async function compare(name, job) {
  const results = {};
  for (const [arm, start] of Object.entries({ plain: runPlain, ours: runOurs })) {
    const root = join(folder, name, arm);
    job.prepare(root);
    commitAll(root);
    results[arm] = { root, ...start(root, job, { plain: values.plain, flags }) };
  }
  // Only now are the tests fetched.
  const { plain, ours } = results;
  for (const result of [plain, ours]) Object.assign(result, await job.score(result.root));

  const row = (arm, { wallMs, modelMs, calls, promptBytes, replyBytes, passed, total }) => ({
    job: name,
    arm,
    'wall (min)': wallMs / 60_000,
    'model (min)': modelMs / 60_000,
    calls: String(calls),
    'prompts (kB)': promptBytes / 1000,
    'replies (kB)': replyBytes / 1000,
    score: `${passed} of ${total}`,
  });
  const target = TARGETS[job.command];
  const ratio = ours.wallMs / plain.wallMs;
  const isMet = ratio <= target.ratio && ours.calls <= target.calls && ours.passed >= plain.passed && ours.status === 0;
  const arm = `\`${job.command}\`${ours.status === 0 ? '' : `, exit ${ours.status}`}`;
  return [
    row('plain', plain),
    { ...row(arm, ours), ratio, target: verdict(`${target.ratio} times, ${target.calls} calls`, isMet) },
  ];
}
