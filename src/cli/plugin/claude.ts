import { claude } from '../../agents/adapters/claude/index.ts';
import { UsageError } from '../../system/errors.ts';
import { packagePath } from '../../system/package.ts';
import { runProcess } from '../../system/process.ts';
import { oneLine, shellQuote } from '../../system/text.ts';
import { which } from '../../system/which.ts';

const PLUGIN_ID = 'angry-ralph@angry-ralph';
const DEADLINE_MS = 120_000;

/** Installs or updates the plugin through claude's own commands, with this package as the marketplace. */
export async function installPlugin(): Promise<string> {
  const byHand = `claude --plugin-dir ${shellQuote(packagePath('plugin'))}`;
  if (!which('claude')) {
    throw new UsageError(
      'The plugin cannot be installed: claude was not found on the PATH.',
      `Install Claude Code (${claude.install}), then run this again.`,
    );
  }
  const steps = [
    ['marketplace', 'add', packagePath()],
    ['install', PLUGIN_ID],
    ['update', PLUGIN_ID],
  ];
  for (const step of steps) {
    const args = ['plugin', ...step];
    const ran = await runProcess({ command: 'claude', args, cwd: process.cwd(), deadlineMs: DEADLINE_MS });
    if (ran.exitCode === 0) continue;
    throw new UsageError(
      `\`claude ${args.join(' ')}\` failed: ${oneLine(ran.output, 500)}`,
      `Fix that and run this again, or load the plugin for one session: ${byHand}`,
    );
  }
  return 'The plugin is installed. Restart Claude Code, then type /angry-ralph or /ralph-loop.';
}
