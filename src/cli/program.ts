import { Argument, Command, Option } from 'commander';
import { refuseMisuse } from '../system/misuse.ts';
import type { CommandInput } from './input.ts';
import type { Flag } from './options.ts';
import { COMMANDS, type CommandName, PURPOSES } from './usage/index.ts';
import type { Usage } from './usage/usage.ts';

declare const PACKAGE_VERSION: string;

type Loader = () => Promise<{ default: (input: CommandInput) => Promise<number> | number }>;

/** A command's code is loaded only when it runs. */
const LOADERS: Record<CommandName, Loader> = {
  run: () => import('./commands/pipeline.ts'),
  architect: () => import('./commands/pipeline.ts'),
  review: () => import('./commands/review.ts'),
  execute: () => import('./commands/pipeline.ts'),
  fix: () => import('./commands/bug.ts'),
  diagnose: () => import('./commands/bug.ts'),
  loop: () => import('./commands/loop.ts'),
  work: () => import('./commands/work.ts'),
  prompt: () => import('./commands/prompt.ts'),
  status: () => import('./commands/status.ts'),
  log: () => import('./commands/log.ts'),
  report: () => import('./commands/report.ts'),
  note: () => import('./commands/note.ts'),
  cancel: () => import('./commands/cancel.ts'),
  resume: () => import('./commands/resume.ts'),
  gate: () => import('./commands/gate.ts'),
  verify: () => import('./commands/verify.ts'),
  doctor: () => import('./commands/doctor.ts'),
  init: () => import('./commands/init.ts'),
  plugin: () => import('./commands/plugin.ts'),
  next: () => import('./commands/next.ts'),
  reply: () => import('./commands/reply.ts'),
  hook: () => import('./commands/hook.ts'),
  slash: () => import('./commands/slash.ts'),
};

/** The parser for the whole command line. */
export function createProgram(finish: (exitCode: number) => void): Command {
  const program: Command = new Command('angry-ralph')
    .description(
      'Turns a spec into reviewed, tested git commits. Models propose; the program runs the tests and decides.',
    )
    .usage('<spec...> [options]\n       angry-ralph <command> [options]')
    .option('--cwd <dir>', 'work as if started in this folder')
    .option('--config <file>', 'read this file in place of angry-ralph.yaml')
    .option('--json', 'print JSON: one object, or one event a line from a command that runs')
    .version(PACKAGE_VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() });

  for (const [purpose, commands] of Object.entries(PURPOSES)) {
    for (const name of Object.keys(commands) as CommandName[]) {
      const command = program.command(name, { isDefault: name === 'run' }).helpGroup(purpose);
      declare(command, COMMANDS[name]);
      command.action(async () => {
        if (process.argv.length <= 2) program.help({ error: true });
        const { default: start } = await LOADERS[name]();
        finish(await start({ name, args: command.args, options: command.optsWithGlobals() }));
      });
    }
  }
  program.commandsGroup('Set up:').helpCommand('help [command]', "print a command's arguments and options");
  refuseMisuse(program);
  return program;
}

function declare(command: Command, usage: Usage): void {
  const { summary, args = [], synopsis = args.map(([shown]) => shown).join(' '), flags = [], groups = [] } = usage;
  command.description(summary).usage(`${synopsis} [options]`.trimStart());
  for (const [shown, help, choices] of args) {
    const argument = new Argument(shown, help);
    command.addArgument(choices ? argument.choices(choices) : argument);
  }
  for (const flag of flags) command.addOption(optionOf(flag, usage));
  for (const [heading, grouped] of groups) {
    for (const flag of grouped) command.addOption(optionOf(flag, usage).helpGroup(heading));
  }
}

function optionOf([shown, help, traits = {}]: Flag, { unlisted = [], reworded = {} }: Usage): Option {
  const [name = ''] = shown.split(' ');
  const option = new Option(shown, `${reworded[name] ?? help}${traits.repeats ? '; repeatable' : ''}`);
  if (traits.choices) option.choices(traits.choices);
  if (traits.repeats) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
  return option.conflicts(traits.conflicts ?? []).hideHelp(unlisted.includes(name.replace(/^--no-/, '--')));
}
