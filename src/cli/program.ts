import { Argument, Command, Option } from 'commander';
import { RUN_KINDS } from '../state/store.ts';
import { explainMisuse } from './arguments.ts';
import type { CommandInput } from './input.ts';
import { addLoopCommands, ITERATION_OPTIONS, WORK_OPTIONS } from './loops/options.ts';
import {
  AGENT_OPTIONS,
  DIAGNOSIS_OPTIONS,
  FRESH,
  type OptionGroup,
  PIPELINE_OPTIONS,
  RUN_OPTIONS,
  TEST_OPTIONS,
} from './options.ts';

declare const PACKAGE_VERSION: string;

type Loader = () => Promise<{ default: (input: CommandInput) => Promise<number> | number }>;

/** The whole command line. A command's code is loaded only when it runs. */
export function createProgram(finish: (exitCode: number) => void): Command {
  const program: Command = new Command('angry-ralph')
    .description(
      'Turns a spec into reviewed, tested git commits. Models propose; the program runs the tests and decides.',
    )
    .usage('[command] [options]\n       angry-ralph <spec> [options]')
    .version(PACKAGE_VERSION)
    .option('--cwd <dir>', 'work as if started in this folder')
    .option('--config <file>', 'read this file in place of angry-ralph.yaml')
    .option('--json', 'print JSON: one object, or one event a line from a command that runs')
    .showHelpAfterError('Run it with --help to see the usage.')
    .configureOutput({ outputError: (complaint, write) => write(explainMisuse(program, complaint)) })
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();

  const flagsOf = (name: string) =>
    program.commands.find((command) => command.name() === name)?.options.map(({ flags }) => flags) ?? [];
  const add = (usage: string, summary: string, load: Loader, { isDefault = false } = {}) => {
    const command = program.command(usage, { isDefault }).description(summary);
    return command.action(async () => {
      const commands = program.commands.map((other) => other.name());
      if (process.argv.length <= 2) program.help({ error: true });
      finish(
        await (await load()).default({
          name: command.name(),
          args: command.args,
          options: command.optsWithGlobals(),
          commands,
          flagsOf,
        }),
      );
    });
  };
  const running = (command: Command, groups = PIPELINE_OPTIONS) =>
    withOptions(command.option('--detach', 'start it in the background'), groups);
  const kind = () => new Option('--kind <kind>', 'the latest run of this kind').choices(RUN_KINDS);
  const pipeline = () => import('./commands/pipeline.ts');

  running(
    add(
      'run [spec...]',
      'all six phases, from files, a folder, - (stdin) or an issue; run again, it resumes or amends',
      pipeline,
      { isDefault: true },
    ).option(...FRESH),
  );
  running(
    add('architect <spec...>', 'the dry run: plan, and show the sections and their cost in calls', pipeline).option(
      ...FRESH,
    ),
  );
  running(
    add(
      'review',
      "the plan's review where the run stands there; otherwise a review that only reports",
      () => import('./commands/review.ts'),
    )
      .addArgument(new Argument('[target]').choices(['plan', 'code', 'section']))
      .argument('[name]', 'for section: its name, id or number')
      .option('--base <rev>', "for code: where the change begins (default: the run's start, else the branch's)")
      .option('--probes', "run the reviewers' tests, with the test command's privileges"),
  );
  running(
    add('execute', 'split, execute and final review', pipeline).option(
      '--rebuild <section>',
      'build this section again, on top; by its name, id or number',
    ),
  );
  addLoopCommands(add, running);
  const bug = (name: string, summary: string, words: string) =>
    add(name, summary, () => import('./commands/bug.ts'))
      .usage(`[@file…] "<${words}>" [options]`)
      .argument(`[${words}...]`, 'what is wrong, and any files to show the agents')
      .option(...FRESH);
  running(bug('fix', 'one bug: a failing test, the fix, the gates and a commit', 'what'), RUN_OPTIONS);
  running(bug('diagnose', 'test rival causes of a symptom, then fix the one that holds', 'symptom'), [
    ...RUN_OPTIONS,
    DIAGNOSIS_OPTIONS,
  ]);
  running(
    add(
      'resume',
      'go on with the unfinished run, with the flags that it had',
      () => import('./commands/resume.ts'),
    ).addOption(kind()),
    [...PIPELINE_OPTIONS, DIAGNOSIS_OPTIONS, ITERATION_OPTIONS, WORK_OPTIONS],
  );
  add('cancel', 'end the run in this checkout; its plan and commits stay', () => import('./commands/cancel.ts'));
  add('status', 'where the run stands', () => import('./commands/status.ts')).option(
    '--watch',
    'keep showing it until the run stops',
  );
  add('report', 'write a page that answers "may I merge this?"', () => import('./commands/report.ts'))
    .option('--out <file>', 'where to, or - for stdout (default: .ralph-state/report.html)')
    .option('--markdown', 'Markdown for a pull request, on stdout unless --out is given')
    .option('--watch', 'keep the file current until the run stops')
    .addOption(
      new Option('--pr', 'push the branch and open a pull request with gh').conflicts(['out', 'markdown', 'watch']),
    )
    .addOption(kind());
  add('log [section]', 'what the agents were told and did; also by step or call', () => import('./commands/log.ts'))
    .option('--full', 'every prompt and reply, also with no section')
    .addOption(kind());
  add('init', 'write a commented angry-ralph.yaml from what is found here', () => import('./commands/init.ts'))
    .option('--force', 'replace the file if it exists')
    .option('--schema', 'write only the JSON Schema for editors');
  add(
    'note [text...]',
    'steer the run from its next call on; with no text, list the notes',
    () => import('./commands/note.ts'),
  ).option('--clear', 'withdraw the earlier notes');
  withOptions(
    add('doctor', 'check the agents, git and the test command; no model', () => import('./commands/doctor.ts')),
    [AGENT_OPTIONS, TEST_OPTIONS],
  );
  withOptions(
    add('gate', 'put any change in the working tree to the gates; no model', () => import('./commands/gate.ts'))
      .option('--base <rev>', 'judge what has changed since HEAD left this commit (default: HEAD)')
      .option('--static', 'run no tests and no checks')
      .option('--staged', 'judge only what is staged, as in a pre-commit hook')
      .option('--github', 'also print annotations (default: under GitHub Actions)'),
    [TEST_OPTIONS],
  );
  withOptions(
    add('verify [range]', "replay commits' evidence, from git alone; no model", () => import('./commands/verify.ts')),
    [[TEST_OPTIONS[0], TEST_OPTIONS[1].filter(([flags]) => !flags.includes('baseline'))]],
  );
  add(
    'next',
    "for a host agent: print the waiting request, a question, or the run's end",
    () => import('./commands/next.ts'),
  );
  add(
    'reply <id> [text]',
    'for a host agent: answer a request or a question',
    () => import('./commands/reply.ts'),
  ).option('--file <file>', 'read the answer from this file (default: stdin)');
  add(
    'plugin',
    'install the Claude Code plugin or the Codex skills, or print their path',
    () => import('./commands/plugin.ts'),
  )
    .addArgument(new Argument('[action]').choices(['install', 'path']))
    .addArgument(new Argument('[host]', 'default: claude').choices(['claude', 'codex']));
  add(
    'hook',
    "for the plugin: answer a Claude Code hook's JSON on stdin",
    () => import('./commands/hook.ts'),
  ).addArgument(new Argument('<event>').choices(['stop', 'command']));
  add(
    'slash <command>',
    'for the plugin: start what one of its commands asks for',
    () => import('./commands/slash.ts'),
  );
  return program;
}

function withOptions(command: Command, groups: readonly OptionGroup[]): Command {
  for (const [heading, options] of groups) {
    command.optionsGroup(heading);
    for (const [flags, help] of options) command.option(flags, help);
  }
  return command;
}
