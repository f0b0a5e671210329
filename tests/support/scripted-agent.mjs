// A command agent that stands in for a model: node scripted-agent.mjs <folder>. The folder holds script.json and gets calls.jsonl.
//
// The script maps "step" or "step:name" (a section or a unit), with an optional "@agent", to an action or to a list of them,
// one for each attempt; the last repeats. An action has, in the order in which they apply:
//   shell   a command to run     files   { path: content, or null to delete }     hang   never answer
//   text    raw stdout           reply   an object, printed as JSON               stderr, exit
// "once": true marks an action that is skipped from its second use on, even under the same attempt number.

// This starts for every call, and an `import` of a built-in also loads its lazy parts.
const builtin = process.getBuiltinModule;
const { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } = builtin('node:fs');
const { dirname, join } = builtin('node:path');

const folder = process.argv[2];
const {
  ANGRY_RALPH_STEP: step,
  ANGRY_RALPH_AGENT: agent,
  ANGRY_RALPH_SECTION: section,
  ANGRY_RALPH_UNIT: unit,
} = process.env;
const attempt = Number(process.env.ANGRY_RALPH_ATTEMPT);
const name = section?.replace(/^section-\d+-/, '') ?? unit;
const prompt = readFileSync(0, 'utf8');
appendFileSync(
  join(folder, 'calls.jsonl'),
  `${JSON.stringify({ step, name, agent, attempt, pid: process.pid, prompt })}\n`,
);

const script = JSON.parse(readFileSync(join(folder, 'script.json'), 'utf8'));
const key = [`${step}:${name}@${agent}`, `${step}:${name}`, `${step}@${agent}`, step].find(
  (candidate) => candidate in script,
);
const actions = [script[key] ?? []].flat();
const usedMark = join(folder, `used-${key}`);
const [first] = actions;
const remaining = first?.once ? actions.slice(1) : actions;
let action = remaining[Math.min(attempt, remaining.length) - 1] ?? {};
if (first?.once && !existsSync(usedMark)) {
  writeFileSync(usedMark, '');
  action = first;
}

if (action.shell) builtin('node:child_process').execSync(action.shell, { stdio: ['ignore', 'ignore', 'inherit'] });
for (const [path, content] of Object.entries(action.files ?? {})) {
  mkdirSync(dirname(path), { recursive: true });
  if (content === null) rmSync(path, { recursive: true, force: true });
  else writeFileSync(path, content);
}
if (action.hang) {
  process.title = `hanging-${crypto.randomUUID().slice(0, 8)} ${folder}`;
  writeFileSync(join(folder, 'hanging'), process.title);
  setInterval(() => {}, 1000);
} else {
  const fallback = step.startsWith('review-')
    ? { summary: 'Sound.', findings: [] }
    : { status: 'done', summary: `Did ${step}.`, ...(step === 'examine' && { scenarios: [] }) };
  process.stdout.write(action.text ?? JSON.stringify(action.reply ?? fallback));
  if (action.stderr) process.stderr.write(action.stderr);
  process.exitCode = action.exit ?? 0;
}
