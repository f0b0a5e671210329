import { DIAGNOSIS_OPTIONS, ITERATION_OPTIONS, PIPELINE_OPTIONS } from '../options.ts';

const FLAG_HELP = [...PIPELINE_OPTIONS, DIAGNOSIS_OPTIONS, ITERATION_OPTIONS]
  .flatMap(([, options]) => options)
  .map(([flags, help]) => [
    flags.replace(/^--| .*/g, '').replaceAll('-', '_'),
    `${help.charAt(0).toUpperCase()}${help.slice(1)}.`,
  ]);

/** What an editor says of each key, by its path. A key that is also a flag has the flag's help. */
export const KEY_HELP: Record<string, string> = {
  ...Object.fromEntries(FLAG_HELP),
  agents: 'Settings for the built-in agents, and agents of your own, by name.',
  'agents.use': 'The built-in agent of which this is a second profile.',
  'agents.command': 'Any program, as a list of words. It gets the prompt on stdin, and its stdout is the reply.',
  'agents.acp': 'A program that speaks the Agent Client Protocol, as a list of words.',
  'agents.model': "The model to ask for (default: the CLI's own).",
  'agents.bin': "The CLI's path, where it is not on the PATH.",
  'agents.args': 'Further arguments for the CLI.',
  'agents.env': 'Variables that are added to its environment.',
  'agents.sandbox_write': 'Further paths that this agent may read and write.',
  'agents.allow_overage': "Lets claude go on at extra cost once its subscription's limit is reached.",
  'agents.errors': 'Regular expressions that classify its errors, tried before the built-in ones.',
  'agents.errors.limit': 'A usage limit: wait, then go on.',
  'agents.errors.passing': 'A transient error: try again.',
  'agents.errors.needs_person': 'A login or billing fault: stop.',
  sandbox_write: 'Further paths that confined agents and commands may read and write.',
  steps: 'Who takes a step, where not the builder.',
  'test.run': 'The command.',
  'test.cwd': 'The folder in which it runs.',
  'test.report': 'The JUnit XML or TAP that it writes, as a glob.',
  checks: 'Commands that must pass beside the tests, such as a linter.',
  scenarios: 'Set to false to do without the examine call and its tests.',
  start: "How to start the app, in place of the plan's. {port} stands for a free port, which is also in PORT.",
  'start.command': 'The command that builds and starts it, and keeps running.',
  'start.url': 'Where it answers once it is up.',
  waivers: 'Gates that are lifted for some paths. Each use is listed in the report.',
  'waivers.rule': 'A gate, or gate/rule.',
  'waivers.paths': 'The globs for which it is lifted.',
  'waivers.reason': 'Why, for whoever reads this file.',
  max_iterations: 'The most iterations of loop and work; 0 is unlimited.',
  completion_promise: 'For loop: what the agent writes when it is done.',
  validate_cmd: 'For loop and work: commands that must pass before the work counts as done.',
  progress_scope: 'For work: the git pathspecs in which a change counts as progress.',
  progress_artifact: 'For work: keep a file for each iteration on what changed in scope.',
  events_format: 'For work: the form of its event log.',
  commit_message: "The subject of a section's commit. It may use {number}, {name}, {section} and {type}.",
};
