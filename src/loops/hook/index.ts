import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LOOP_FILE, readLoop } from '../../state/conversation/loop-file.ts';
import { readOwner } from '../../state/conversation/owner.ts';
import { prepareTyped, typedFileOf } from '../../state/conversation/typed.ts';
import { RUN_KINDS, runFolderOf } from '../../state/store.ts';
import { writeAtomically } from '../../system/files.ts';
import { type Location, locate } from '../../system/git/locate.ts';
import { foldersAround, type HookAnswer, type HookInput, PLUGIN_PREFIX, type ToolAnswer } from './protocol.ts';

/** Runs at the end of every turn of every session, so nothing more is loaded unless the session has a run or a loop. */
export async function onStop(input: HookInput): Promise<HookAnswer | undefined> {
  const isOurOwnCall = Boolean(process.env.ANGRY_RALPH_STEP);
  if (isOurOwnCall || !input.session) return undefined;
  const folders = foldersAround(input);

  const owned = findOwnedRun(folders, input.session);
  if (owned) {
    const { blockStop, keepReply } = await import('./hosted-run.ts');
    const answer = input.subagent ? keepReply(owned, input) : blockStop(owned, input);
    if (answer || input.awaitsOurSubagent) return answer;
  }
  if (input.subagent) return undefined;

  const loop = folders.map(readLoopIfAny).find((found) => found?.active && found.session === input.session);
  return loop && (await import('./iterate.ts')).endIteration(loop, input);
}

/** Runs before every read, edit and permission prompt of every session, and answers only for the plugin's own subagents. */
export async function onTool(input: HookInput): Promise<ToolAnswer | undefined> {
  const { session, subagent, tool } = input;
  if (!session || !tool || !subagent?.type?.startsWith(PLUGIN_PREFIX)) return undefined;
  const owned = findOwnedRun(foldersAround(input), session);
  return owned && (await import('./permissions.ts')).answerTool(owned, input, tool);
}

/** Keeps a slash command's arguments as they were typed. Claude Code alters the copy that the model sees. */
export function onCommand({ command, session, cwd, transcript = '' }: HookInput): undefined {
  if (!session || !command?.name.startsWith(PLUGIN_PREFIX)) return;
  const texts = { [command.name.slice(PLUGIN_PREFIX.length)]: command.typed, transcript };
  for (const [name, text] of Object.entries(texts)) {
    const file = typedFileOf(locate(cwd).root, `${name}-${session}`);
    prepareTyped(file);
    writeAtomically(file, text, { durable: false });
  }
}

/** Checks first, because a folder above the project may be unreadable. */
function readLoopIfAny(folder: string) {
  return existsSync(join(folder, LOOP_FILE)) ? readLoop(folder) : undefined;
}

function findOwnedRun(folders: string[], session: string): Location | undefined {
  const isOwned = (runFolder: string) => existsSync(runFolder) && readOwner(runFolder)?.session === session;
  return folders
    .filter((folder) => existsSync(join(folder, '.git')) || existsSync(join(folder, '.ralph-state')))
    .map(locate)
    .find((location) => RUN_KINDS.some((kind) => isOwned(runFolderOf(location, kind))));
}
