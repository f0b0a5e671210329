import { identify, isAlive } from '../../system/process-table.ts';
import { readField } from './front-matter.ts';
import type { ConversationLoop } from './loop-file.ts';
import { hasTurnEnded } from './transcript.ts';

/** The Claude Code session whose tool or hook started this process. */
export function hostSession(): string | undefined {
  return process.env.CLAUDE_CODE_SESSION_ID || undefined;
}

/** The process of that session, as the loop's `host` field holds it. */
export function hostProcess(): string | undefined {
  const pid = Number(process.env.CLAUDE_PID);
  const found = pid > 0 ? identify(pid) : undefined;
  return found && `${found.pid}@${found.started}`;
}

/** Claude Code does not report that it has dropped a loop, so a loop counts as running only during a live turn. */
export function isRunning({ active, fault, matter }: ConversationLoop): boolean {
  const [pid, started] = readField(matter, 'host')?.split('@') ?? [];
  if (!active || fault || !started || !isAlive({ pid: Number(pid), started })) return false;
  const transcript = readField(matter, 'transcript_path');
  return !transcript || !hasTurnEnded(transcript);
}
