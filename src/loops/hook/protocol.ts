import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { foldersAbove, isObject, parseJson } from '../../system/files.ts';

/** What Claude Code tells a hook. Any field may be missing. */
export interface HookInput {
  session?: string;
  cwd: string;
  transcript?: string;
  lastMessage?: string;
  /** Present where the event is a subagent's. */
  subagent?: { type?: string; transcript?: string };
  /** The host wakes the conversation when such a subagent ends. */
  awaitsOurSubagent: boolean;
  command?: { name: string; typed: string };
  tool?: ToolCall;
}

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
  /** The file or folder that it names, made absolute. */
  path?: string;
  /** The session's permission mode. */
  mode?: string;
  /** Claude Code is about to ask the user. Otherwise it has yet to look at the permissions. */
  isAsking: boolean;
  /** It would offer to add the path's folder to the session. */
  isOutsideSession: boolean;
}

export interface ToolAnswer {
  hookSpecificOutput: { hookEventName: 'PermissionRequest' | 'PreToolUse' } & Record<string, unknown>;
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
  const cwd = resolve(text('cwd') ?? '.');
  return {
    session: isObject(parsed) ? text('session_id') : env.CLAUDE_CODE_SESSION_ID,
    cwd,
    transcript: text('transcript_path'),
    lastMessage: text('last_assistant_message'),
    subagent: isSubagent ? { type: text('agent_type'), transcript: text('agent_transcript_path') } : undefined,
    awaitsOurSubagent: tasks.some(
      ({ status, agent_type }) => status === 'running' && String(agent_type).startsWith(PLUGIN_PREFIX),
    ),
    command: name === undefined ? undefined : { name, typed: text('command_args') ?? '' },
    tool: parseToolCall(fields, cwd),
  };
}

function parseToolCall(fields: Record<string, unknown>, cwd: string): ToolCall | undefined {
  const { tool_name: name, tool_input: input, permission_mode: mode, permission_suggestions: offers } = fields;
  if (typeof name !== 'string' || !isObject(input)) return undefined;
  const path = input.file_path ?? input.path;
  return {
    name,
    input,
    path: typeof path === 'string' ? resolve(cwd, path) : undefined,
    mode: typeof mode === 'string' ? mode : undefined,
    isAsking: fields.hook_event_name === 'PermissionRequest',
    isOutsideSession: Array.isArray(offers) && offers.filter(isObject).some(({ type }) => type === 'addDirectories'),
  };
}

/** Where the session's loop or run may be. `cwd` follows the model's `cd`, even out of the project. */
export function foldersAround({ cwd }: HookInput): string[] {
  const starts = [cwd, resolve(process.env.CLAUDE_PROJECT_DIR || '.')];
  return [...new Set(starts.flatMap((start) => [start, ...foldersAbove(start)]))].filter(existsSync);
}
