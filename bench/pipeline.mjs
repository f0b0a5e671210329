// The pipeline against its targets. Usage, after `npm run build`: node bench/pipeline.mjs [schedule] [serial] [scale] [large] [workspace] [sandbox] [workers]
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { bestSchedule, idealQueue } from './pipeline/best-schedule.mjs';
import { AGENT, project, runPipeline } from './pipeline/project.mjs';
import { timeRalphy } from './pipeline/ralphy.mjs';
import { sandbox } from './pipeline/sandbox.mjs';
import { workers } from './pipeline/workers.mjs';
import { workspace } from './pipeline/workspace.mjs';
import { printMachine, printTable, verdict } from './support/report.mjs';
import { interleave, timeProcess } from './support/timing.mjs';

const JOBS = 4;
const DELAY = 2;
const CALLS_A_SECTION = 3;
/** decompose, plan, the plan's review and the final review. */
const OTHER_CALLS = 4;

const independent = (count) => Array.from({ length: count }, () => ({}));
const SHAPES = {
  chain: [{}, { after: [0] }, { after: [1] }, { after: [2] }],
  fan: independent(8),
  diamond: [{}, ...Array(4).fill({ after: [0] }), { after: [1, 2, 3, 4] }],
  uneven: [4, 1, 1, 1, 4, 1, 1, 1].map((length) => ({ delay: length * DELAY })),
  'uneven, with sizes': [4, 1, 1, 1, 4, 1, 1, 1].map((length) => ({ delay: length * DELAY, size: length * 100 })),
};
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const atMost = (limit, value) => verdict(`at most ${limit}`, value <= limit);

function schedule() {
  return Object.entries(SHAPES).map(([shape, tasks]) => {
    const made = project(tasks, { delay: DELAY });
    const { wallMs, suiteRuns } = runPipeline(made, '--jobs', String(JOBS));
    const runsOf = (id) => suiteRuns.filter(({ section }) => section === id).map(({ duration_ms }) => duration_ms);
    const seconds = tasks.map(({ delay = DELAY }) => delay * CALLS_A_SECTION);
    const timed = tasks.map(({ after }, index) => {
      const [red, green, replay = green] = runsOf(made.ids[index]);
      return { after, ms: seconds[index] * 1000 + red + green, replayMs: replay };
    });
    const [idealMs, bestMs] = [idealQueue, bestSchedule].map((plan) => OTHER_CALLS * DELAY * 1000 + plan(timed, JOBS));
    const ratio = wallMs / idealMs;
    const row = {
      shape,
      'ideal queue (s)': idealMs / 1000,
      'ours (s)': wallMs / 1000,
      ratio,
      'against foresight': wallMs / bestMs,
      target: atMost(1.15, tasks[0].size ? wallMs / bestMs : ratio),
    };
    if (tasks.some(({ after }) => after)) return row;
    const callsAlone = seconds.map((length) => ({ ms: length * 1000, replayMs: 0 }));
    return { ...row, "ralphy's ratio": timeRalphy(seconds, JOBS) / idealQueue(callsAlone, JOBS) };
  });
}

async function serial() {
  const tasks = independent(20);
  const bare = () => {
    const { root, env, stage, ids } = project(tasks);
    const call = (step) => `ANGRY_RALPH_STEP=${step} "${AGENT}" "${stage}"`;
    const section = (id) =>
      `(export ANGRY_RALPH_SECTION=${id}; ${call('red')}; ! node --test && ${call('green')} && node --test && ` +
      `${call('review-section')} && git add -A && git commit -q -m ${id})`;
    const script = [
      call('decompose'),
      call('plan'),
      call('review-plan'),
      call('examine'),
      ...ids.map(section),
      call('review-final'),
    ];
    return timeProcess('sh', ['-ec', script.join('\n')], { cwd: root, env, stdio: 'ignore' });
  };
  const own = [];
  const ours = () => {
    const { wallMs, ownMsPerSection } = runPipeline(project(tasks));
    own.push(ownMsPerSection);
    return wallMs;
  };
  const times = await interleave({ bare, ours }, 2);
  const ratio = times.ours.best / times.bare.best;
  const seconds = { 'shell script (s)': times.bare.best / 1000, 'ours (s)': times.ours.best / 1000 };
  return [
    {
      sections: String(tasks.length),
      ...seconds,
      'own time a section (ms)': Math.min(...own),
      ratio,
      target: atMost(1.5, ratio),
    },
  ];
}

function scale() {
  const [small, large] = [20, 200].map((count) => {
    const tasks = independent(count).map((_, index) => ({ after: index > 0 ? [index - 1] : [] }));
    const made = project(tasks, { testsPerFile: 20 });
    const { ownMsPerSection, peakMb } = runPipeline(made);
    const calls = join(made.root, '.git/angry-ralph/pipeline/calls');
    const prompts = readdirSync(calls).filter((name) => name.includes('.section-'));
    return {
      ownMsPerSection,
      peakMb,
      promptKb: sum(prompts.map((name) => statSync(join(calls, name, 'prompt.md')).size)) / count / 1000,
    };
  });
  const row = (measure, key) => ({
    measure,
    'at 20': small[key],
    'at 200': large[key],
    ratio: large[key] / small[key],
  });
  const flat = (found) => ({ ...found, target: atMost(1.2, found.ratio) });
  return [
    flat(row('own time a section (ms)', 'ownMsPerSection')),
    flat(row("a section's prompts (kB)", 'promptKb')),
    { ...row('peak memory (MB)', 'peakMb'), target: verdict('at most 200 MB', large.peakMb <= 200) },
  ];
}

async function large() {
  const files = 50_000;
  const made = project(independent(5), { fillers: files });
  const { status } = await interleave(
    { status: () => timeProcess('git', ['status'], { cwd: made.root, env: made.env }) },
    15,
  );
  const { ownMsPerSection } = runPipeline(made);
  const ratio = ownMsPerSection / status.median;
  return [
    {
      files: String(files),
      'git status (ms)': status.median,
      'own time a section (ms)': ownMsPerSection,
      ratio,
      target: atMost(25, ratio),
    },
  ];
}

const PARTS = { schedule, serial, scale, large, workspace, sandbox, workers };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = wanted.find((name) => !(name in PARTS));
if (unknown) throw new Error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
printMachine();
for (const name of wanted) printTable(await PARTS[name]());
