#!/usr/bin/env node
import { CommanderError } from 'commander';
import { asStop, EXIT } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';
import { refuseWindows } from '../../system/windows.ts';
import { runProgram } from './program.ts';

if (refuseWindows()) process.exit(EXIT.usage);
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
try {
  await runProgram(process.argv.slice(2));
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  else {
    const { exitCode, message, remedy } = asStop(error);
    process.stderr.write(printable(`error: ${message}\n${remedy}\n`));
    process.exitCode = exitCode;
  }
}
