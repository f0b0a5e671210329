import { Argument, Command, Option } from 'commander';
import { UsageError } from '../system/errors.ts';
import { throwUsageErrors } from '../system/usage-errors.ts';
import type { CommandInput } from './input.ts';
import { type Flag, GLOBAL_FLAGS } from './options.ts';
import { adviseOnFlag, suggestCommand } from './suggestions.ts';
import { COMMANDS, type CommandName, PURPOSES } from './usage/index.ts';
import { isListed, nameOf, type Usage } from './usage/usage.ts';

declare const PACKAGE_VERSION: string;

type Loader = () => Promise<{ default: (input: CommandInput) => Promise<number> | number }>;

/** A command's code is loaded only when it runs. */
const LOADERS: Record<CommandName, Loader> = {
  run: () => import('./commands/pipeline.ts'),
  architect: () => import('./commands/pipeline.ts'),
  review: () => import('./commands/review.ts'),
  execute: () => import('./commands/pipeline.ts'),
  do: () => import('./commands/bug.ts'),
  fix: () => import('./commands/bug.ts'),
  diagnose: () => import('./commands/bug.ts'),
  undo: () => import('./commands/undo.ts'),
  queue: () => import('./commands/queue.ts'),
  follow: () => import('./commands/follow.ts'),
  loop: () => import('./commands/loop.ts'),
  work: () => import('./commands/work.ts'),
  prompt: () => import('./commands/prompt.ts'),
  status: () => import('./commands/status.ts'),
  log: () => import('./commands/log.ts'),
  report: () => import('./commands/report.ts'),
  note: () => import('./commands/note.ts'),
  cancel: () => import('./commands/cancel.ts'),
  clean: () => import('./commands/clean.ts'),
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

/** The parser for these arguments. */
export function createProgram(args: readonly string[], finish: (exitCode: number) => void): Command {
  const program: Command = new Command('angry-ralph')
    .description(
      'Turns a spec into reviewed, tested git commits. Models propose; the program runs the tests and decides.',
    )
    .usage('<spec...> [options]\n       angry-ralph <command> [options]')
    .helpOption('-h, --help', 'print this help')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() });
  for (const [shown, help] of GLOBAL_FLAGS) program.option(shown, help);
  program.version(PACKAGE_VERSION, '-V, --version', 'print the version');

  for (const [purpose, commands] of Object.entries(PURPOSES)) {
    for (const name of Object.keys(commands) as CommandName[]) {
      const command = program.command(name, { isDefault: name === 'run' }).helpGroup(purpose);
      command.description(COMMANDS[name].summary);
      // Declaring every command's flags would slow every start.
      const runsByDefault = name === 'run' && !Object.hasOwn(COMMANDS, args[0] ?? '');
      if (args.includes(name) || runsByDefault) declare(command, COMMANDS[name]);
      command.action(async () => {
        if (args.length === 0) program.help({ error: true });
        const { default: start } = await LOADERS[name]();
        finish(await start({ name, args: command.args, options: command.optsWithGlobals() }));
      });
    }
  }
  program.commandsGroup('Set up:').helpCommand('help [command]', "print a command's arguments and options");
  // For `help <unknown>`, commander would print the whole help without saying why.
  program.on('beforeHelp', () => {
    const [first, topic = 'help'] = program.args;
    if (first !== 'help' || topic === 'help' || topic.startsWith('-')) return;
    throw new UsageError(`"${topic}" is an unknown command.`, suggestCommand(topic) ?? 'See `angry-ralph --help`.');
  });
  throwUsageErrors(program, adviseOnFlag);
  return program;
}

function declare(command: Command, usage: Usage): void {
  const { args = [], synopsis = args.map(([shown]) => shown).join(' '), flags = [], groups = [] } = usage;
  command.usage(`${synopsis} [options]`.trimStart());
  for (const [shown, help, choices] of args) {
    const argument = new Argument(shown, help);
    command.addArgument(choices ? argument.choices(choices) : argument);
  }
  for (const flag of flags) command.addOption(optionOf(flag, usage));
  for (const [heading, grouped] of groups) {
    for (const flag of grouped) command.addOption(optionOf(flag, usage).helpGroup(heading));
  }
}

function optionOf(flag: Flag, usage: Usage): Option {
  const [shown, help, traits = {}] = flag;
  const option = new Option(shown, `${usage.reworded?.[nameOf(flag)] ?? help}${traits.repeats ? '; repeatable' : ''}`);
  if (traits.choices) option.choices(traits.choices);
  if (traits.repeats) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
  return option.conflicts(traits.conflicts ?? []).hideHelp(!isListed(flag, usage));
}
