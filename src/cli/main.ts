import { CommanderError } from 'commander';
import { asStop, EXIT } from '../system/errors.ts';
import { describeEnding } from '../ui/ending.ts';
import { commandFirst } from './arguments.ts';
import { createProgram } from './program.ts';
import { reportToParent } from './running/parent.ts';

/** The single exit point: every command returns its exit code or throws. */
export async function main(): Promise<number> {
  // A closed pipe or a terminal that hung up must not keep a run from saving.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  let exitCode: number = EXIT.done;
  const args = commandFirst(process.argv.slice(2));
  const program = createProgram(args, (code) => {
    exitCode = code;
  });
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    // The parser has shown its help: on request, or because no command was given.
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
    const { exitCode: exit_code, message, remedy } = asStop(error);
    reportToParent({ exit_code, message, remedy });
    if (program.opts().json) process.stdout.write(`${JSON.stringify({ type: 'error', exit_code, message, remedy })}\n`);
    process.stderr.write(describeEnding({ exit_code, message, remedy }));
    return exit_code;
  }
}
