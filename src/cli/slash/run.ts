import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { drivingInstructions } from '../../loops/hook/hosted-run.ts';
import { readLoop } from '../../state/conversation/loop-file.ts';
import { readOwner, writeOwner } from '../../state/conversation/owner.ts';
import { findCurrentRun, listRuns } from '../../state/runs.ts';
import { UsageError } from '../../system/errors.ts';
import { packagePath } from '../../system/package.ts';
import { startDetached } from '../running/detach.ts';
import { BUG_COMMANDS } from '../usage/building.ts';
import { COMMANDS, type CommandName } from '../usage/index.ts';
import { allFlags } from '../usage/usage.ts';
import type { SlashCall } from './call.ts';
import { parseTyped, type Typed, wordsOf } from './typed.ts';

/** The CLI's command behind each of the plugin's. */
export const SLASH_RUNS: Record<string, CommandName> = {
  'angry-ralph': 'run',
  'angry-architect': 'architect',
  'angry-review': 'review',
  'angry-execute': 'execute',
  'angry-do': 'do',
  'angry-fix': 'fix',
  'angry-diagnose': 'diagnose',
};

/** Starts a run with the conversation as its builder, or hands it the live one. Returns what it is to be told. */
export async function slashRun(call: SlashCall): Promise<string> {
  const { name, typed, session, location } = call;
  const command = SLASH_RUNS[name] as CommandName;
  const flags = allFlags(COMMANDS[command]).flatMap(([usage]) => (usage === '--detach' ? [] : usage));
  const given = parseTyped(typed, command in BUG_COMMANDS ? [...flags, '@file'] : flags);
  if (given.flags.includes('--help')) return `${helpOf(command)}\nNo run was started.`;

  const loop = readLoop(location.root);
  if (loop?.active && loop.session === session) {
    throw new UsageError(
      'This conversation has an unfinished loop, which would take over whenever the run stops or asks you something.',
      'End it with /cancel-ralph first. /ralph-loop --resume brings it back later.',
    );
  }

  const [live] = listRuns(location);
  if (live?.holder) {
    const isHosted = live.record.flags.builder === 'host' || readOwner(live.folder)?.pid === live.holder.pid;
    if (typed.trim() !== '' || !isHosted || !['run', 'execute'].includes(command)) {
      throw new UsageError(
        `A ${live.record.kind} run is already under way in this checkout.`,
        `${isHosted ? '/angry-ralph with no arguments goes on with it here' : '/angry-status shows it'}, and /cancel-ralph ends it.`,
      );
    }
    writeOwner(live.folder, { session, pid: live.holder.pid });
    return `The run is now this conversation's.\n\n${drivingInstructions()}`;
  }

  const pid = await startDetached(commandLine(command, given, call));
  const started = listRuns(location).find(({ holder }) => holder?.pid === pid);
  if (started) writeOwner(started.folder, { session, pid });
  return `The run has started.\n\n${drivingInstructions()}`;
}

function commandLine(command: string, { flags, files, text }: Typed, { cwd, location }: SlashCall): string[] {
  const own = ['--cwd', cwd, '--builder', 'host', ...flags];
  if (command === 'run' && text === '')
    return ['resume', '--kind', findCurrentRun(location)?.record.kind ?? 'pipeline', ...own];
  const isOneWord = command in BUG_COMMANDS || existsSync(resolve(cwd, text.replace(/^@/, '')));
  const words = isOneWord ? [...files, text] : wordsOf(text);
  return [command, ...own, '--', ...words.filter(Boolean)];
}

function helpOf(command: string): string {
  const args = [packagePath('dist', 'angry-ralph.js'), command, '--help'];
  return spawnSync(process.execPath, args, { encoding: 'utf8' }).stdout;
}
