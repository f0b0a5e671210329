import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { foldersAbove, isObject, parseJson } from '../../system/files.ts';

/** What Claude Code tells a hook. Any field may be missing. */
export interface HookInput {
  session?: string;
  cwd: string;
  transcript?: string;
  lastMessage?: string;
  /** Present where it is a subagent that stops. */
  subagent?: { type?: string; transcript?: string };
  /** The host wakes the conversation when such a subagent ends. */
  awaitsOurSubagent: boolean;
  command?: { name: string; typed: string };
}

/** Without a `decision` the stop happens. `reason` goes to the model, and `systemMessage` to the user. */
export interface HookAnswer {
  decision?: 'block';
  reason?: string;
  systemMessage: string;
}

/** Claude Code puts this before the names of the plugin's commands and subagents. */
export const PLUGIN_PREFIX = 'angry-ralph:';

export function parseHookInput(json: string, env = process.env): HookInput {
  const parsed = parseJson(json.trim());
  const fields = isObject(parsed) ? parsed : {};
  const text = (key: string) => {
    const value = fields[key];
    return typeof value === 'string' && value.trim() !== '' ? value : undefined;
  };
  const isSubagent = fields.hook_event_name === 'SubagentStop' || text('agent_id') !== undefined;
  const tasks = Array.isArray(fields.background_tasks) ? fields.background_tasks.filter(isObject) : [];
  const name = text('command_name');
  return {
    session: isObject(parsed) ? text('session_id') : env.CLAUDE_CODE_SESSION_ID,
    cwd: resolve(text('cwd') ?? '.'),
    transcript: text('transcript_path'),
    lastMessage: text('last_assistant_message'),
    subagent: isSubagent ? { type: text('agent_type'), transcript: text('agent_transcript_path') } : undefined,
    awaitsOurSubagent: tasks.some(
      ({ status, agent_type }) => status === 'running' && String(agent_type).startsWith(PLUGIN_PREFIX),
    ),
    command: name === undefined ? undefined : { name, typed: text('command_args') ?? '' },
  };
}

/** Where the session's loop or run may be. `cwd` follows the model's `cd`, even out of the project. */
export function foldersAround({ cwd }: HookInput): string[] {
  const starts = [cwd, resolve(process.env.CLAUDE_PROJECT_DIR || '.')];
  return [...new Set(starts.flatMap((start) => [start, ...foldersAbove(start)]))].filter(existsSync);
}
