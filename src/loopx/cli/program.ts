import { Command, InvalidArgumentError } from 'commander';
import { messageOf, UsageError } from '../../system/errors.ts';
import { printable, shellQuote } from '../../system/text.ts';
import { throwUsageErrors } from '../../system/usage-errors.ts';
import type { Start } from '../loop.ts';
import { FOLDER, listScripts, nameProblems } from '../scripts.ts';
import { addSubcommands } from './subcommands.ts';

declare const PACKAGE_VERSION: string;

interface Flags {
  maxIterations?: number;
  envFile?: string[];
  shell?: string;
}

export async function runProgram(argv: string[]): Promise<void> {
  const program = new Command('loopx')
    .description(`Runs a script from ${FOLDER}/, or a plain command, again and again.`)
    .usage(
      "[options] [script]\n       loopx [options] -- <command> [args...]\n       loopx [options] --shell '<pipeline>'",
    )
    .argument('[script]', 'the first script (default: "default")')
    .option('-n, --max-iterations <n>', 'stop after this many runs; 0 only validates', parseCount)
    .option('-e, --env-file <file>', 'add the variables of this file; repeatable', (file, files: string[] = []) => [
      ...files,
      file,
    ])
    .option('--shell <pipeline>', 'loop this shell command line')
    .version(PACKAGE_VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand(false)
    .enablePositionalOptions()
    .addHelpText('after', describeScripts);
  addSubcommands(program);
  throwUsageErrors(program);
  // Extra arguments get a better error below. This comes after the subcommands, which would inherit it.
  program.allowExcessArguments();

  // Commander drops the "--" that tells a command from a script's name.
  const split = program.commands.some((command) => command.name() === argv[0]) ? -1 : argv.indexOf('--');
  program.action(async (script: string | undefined, { maxIterations, envFile = [], shell }: Flags) => {
    if (program.args.length > 1) {
      const example = `loopx -- ${program.args.map(shellQuote).join(' ')}`;
      throw new UsageError(
        'There are too many arguments: a script takes none.',
        `To loop a command, put -- before it: ${example}`,
      );
    }
    const start = startOf(script, shell, split === -1 ? undefined : argv.slice(split + 1));
    const { runLoop } = await import('./run.ts');
    process.exitCode = await runLoop(start, { envFiles: envFile, maxIterations });
  });
  await program.parseAsync(split === -1 ? argv : argv.slice(0, split), { from: 'user' });
}

function startOf(script: string | undefined, shell: string | undefined, words: string[] | undefined): Start {
  if ([script, shell, words].filter((given) => given !== undefined).length > 1) {
    throw new UsageError('A script, --shell and a command after -- exclude each other.', 'Give one of them.');
  }
  const [command, ...args] = words ?? [];
  if (command) return { command: [command, ...args] };
  if (shell?.trim()) return { shell };
  if (!words && shell === undefined) return { script };
  throw new UsageError('The command to loop is missing.', "For example: loopx --shell 'cat PROMPT.md | claude -p'");
}

function parseCount(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, 0 or more.');
}

function describeScripts(): string {
  const warn = (fault: string) => process.stderr.write(printable(`warning: ${fault}\n`));
  try {
    const scripts = listScripts(process.cwd());
    nameProblems(scripts).forEach(warn);
    const width = Math.max(...scripts.map(({ name }) => name.length));
    const lines = scripts.map(({ name, file }) => `  ${name.padEnd(width)}  ${file}`);
    return printable(`\nScripts:\n${lines.join('\n') || `  none in ${FOLDER}/`}`);
  } catch (error) {
    warn(messageOf(error));
    return '';
  }
}
