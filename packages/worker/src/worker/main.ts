import { Command } from 'commander';
import { prepareProcess } from '../../../../src/cli/running/process.ts';
import { asStop, EXIT } from '../../../../src/system/errors.ts';
import { describeEnding } from '../../../../src/ui/ending.ts';
import { version } from '../version.ts';
import { readConfig } from './config.ts';

export async function main(): Promise<number> {
  const options = new Command('angry-ralph-worker')
    .description("Builds sections for angry-ralph runs, with this machine's own agents, logins and sandbox.")
    .option('--temporal <host:port>', 'the Temporal server')
    .option('--exchange <url>', 'the git repository that runs and workers share')
    .option('--config <file>', 'read this file in place of angry-ralph.yaml')
    .option('--name <name>', "this worker's name in status and logs (default: host name and pid)")
    .version(version)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage))
    .parse()
    .opts<Record<string, string>>();
  try {
    const config = await readConfig(options);
    // The Temporal SDK is slow to load, so --help and usage errors come first.
    const { serve } = await import('./serve.ts');
    await serve(config, prepareProcess(config.startedIn));
    return EXIT.done;
  } catch (error) {
    const { exitCode, message, remedy } = asStop(error);
    process.stderr.write(describeEnding({ exit_code: exitCode, message, remedy }));
    return exitCode;
  }
}
