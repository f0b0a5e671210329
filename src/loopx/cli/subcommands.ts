import { readFileSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf, UsageError } from '../../system/errors.ts';
import type { Output } from '../api.ts';
import { formatVariable, variablesOf } from '../env/file.ts';
import { editStore, readStore } from '../env/store.ts';
import { encodeOutput } from '../protocol.ts';

export function addSubcommands(program: Command): void {
  program
    .command('output')
    .description("print a shell script's output as JSON")
    .option('--result <text>', "what is printed, and the next script's stdin")
    .addOption(
      new Option('--result-file <file>', 'read the result from a file, or with - from stdin').conflicts('result'),
    )
    .option('--goto <script>', 'the next script')
    .option('--stop [true|false]', 'end the loop', parseBoolean)
    .action(printOutput);

  const env = program.command('env').description('keep variables that every loop gets').helpCommand(false);
  env
    .command('set <name> <value>')
    .description('store a variable')
    .passThroughOptions()
    .action((name: string, value: string) => editStore(name, value));
  env
    .command('remove <name>')
    .description('remove a variable')
    .action((name: string) => editStore(name));
  env.command('list').description('print the stored variables').action(listVariables);

  program
    .command('install <url>')
    .description('download one script into .loopx/')
    .option('--timeout-seconds <n>', 'give up after this long without data', parseSeconds, 10)
    .action(async (url: string, { timeoutSeconds }: { timeoutSeconds: number }) => {
      const { installScript } = await import('../install.ts');
      const { name, file } = await installScript(url, process.cwd(), timeoutSeconds);
      console.log(`Installed ${file}. Read it, then run it with: loopx ${name}`);
    });

  program
    .command('version')
    .description('print the version')
    .action(() => console.log(program.version()));
}

function printOutput({ resultFile, ...output }: Output & { resultFile?: string }): void {
  if (resultFile !== undefined) output.result = readResult(resultFile);
  if (Object.keys(output).length === 0)
    throw new UsageError('loopx output has nothing to print.', 'Give --result, --goto or --stop.');
  process.stdout.write(`${encodeOutput(output)}\n`);
}

function readResult(file: string): string {
  try {
    return readFileSync(file === '-' ? 0 : file, 'utf8');
  } catch (error) {
    throw new UsageError(`The result cannot be read: ${messageOf(error)}`, 'Check --result-file.');
  }
}

function listVariables(): void {
  const variables = Object.entries(variablesOf(readStore())).sort(([a], [b]) => (a < b ? -1 : 1));
  const lines = variables.map(([name, value]) =>
    /[\n\r]/.test(value) ? formatVariable(name, value) : `${name}=${value}\n`,
  );
  process.stdout.write(lines.join(''));
}

function parseBoolean(text: string): boolean {
  if (text === 'true' || text === 'false') return text === 'true';
  throw new InvalidArgumentError('It must be true or false.');
}

function parseSeconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 3600) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0, and 3600 at most.');
}
