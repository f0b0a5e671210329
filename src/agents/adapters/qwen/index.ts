import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeJson } from '../../../system/files.ts';
import { homeOf } from '../../../workspace/sandbox/rules.ts';
import type { AgentRequest } from '../../port.ts';
import { overAcp } from '../acp/index.ts';
import type { Preset } from '../acp/preset.ts';
import type { Adapter } from '../adapter.ts';
import { savedAuthType } from '../gemini/auth.ts';

const SYSTEM_FOLDERS = ['/etc/qwen-code', '/Library/Application Support/QwenCode'];
const LOGIN_REMEDY = 'Start `qwen` and run /auth, or set a valid OPENAI_API_KEY with OPENAI_BASE_URL and OPENAI_MODEL.';

const READ_TOOLS = ['read_file', 'list_directory', 'glob', 'grep_search'];
/** These tools wait for a person, or outlive the call. */
const EXCLUDED_TOOLS = [
  'ask_user_question',
  'enter_plan_mode',
  'exit_plan_mode',
  'enter_worktree',
  'cron_create',
  'loop_wakeup',
];
const WRITE_TOOLS = [
  'write_file',
  'edit',
  'notebook_edit',
  'run_shell_command',
  'monitor',
  'exec',
  'agent',
  'skill',
  'save_memory',
  'web_fetch',
];

const PRESET: Preset = {
  launch: ({ args = [], model }, request) => ({
    args: [
      // The approval mode is explicit, since qwen's default writes without asking and a project may set another.
      ...['--acp', '--approval-mode', 'default', '--chat-recording=false'],
      ...['--include-directories', dirname(request.promptFile)],
      // Safe mode ignores the list of allowed tools, and older releases have no safe mode.
      ...(request.access === 'read' ? ['--core-tools', ...READ_TOOLS, '--allowed-mcp-server-names', 'none'] : []),
      ...['--exclude-tools', ...EXCLUDED_TOOLS, ...(request.access === 'read' ? WRITE_TOOLS : [])],
      ...(model ? ['--model', model] : []),
      ...args,
    ],
    env: {
      QWEN_CODE_NO_RELAUNCH: 'true',
      QWEN_CODE_SYSTEM_DEFAULTS_PATH: request.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH ?? writeDefaults(request),
      // No hooks and no MCP servers.
      ...(request.access === 'read' && { QWEN_CODE_SAFE_MODE: 'true' }),
    },
  }),
  namesModel: true,
  // qwen words every 429 like this, even a spent quota, and only after a minute of its own retries.
  limit: /^HTTP 429: Rate limit exceeded/,
};

export const qwen: Adapter = {
  name: 'qwen',
  call: overAcp(PRESET),
  install: 'npm install -g @qwen-code/qwen-code',
  // What npm installs on Node 20.
  minVersion: '0.15.10',
  inspect: async ({ env }) => ({ login: authType(env) ? 'yes' : 'unknown' }),
  likelyProblem(env) {
    if (authType(env) !== 'qwen-oauth') return undefined;
    return { message: 'It uses the free Qwen login, which ended on 15 April 2026.', remedy: LOGIN_REMEDY };
  },
  secrets: ['OPENAI_API_KEY', 'DASHSCOPE_API_KEY', 'BAILIAN_CODING_PLAN_API_KEY'],
  bills: 'the plan or API key that it is set up with',
  state: (env) => ({ folders: [folderOf(env)], settings: ['QWEN.md', '.env', 'trustedFolders.json', 'skills'] }),
  remedies: { login: LOGIN_REMEDY, account: LOGIN_REMEDY },
};

function folderOf(env: NodeJS.ProcessEnv): string {
  return env.QWEN_HOME || join(homeOf(env), '.qwen');
}

function authType(env: NodeJS.ProcessEnv): string | undefined {
  const fromEnv = env.OPENAI_API_KEY && env.OPENAI_BASE_URL ? 'openai' : undefined;
  return savedAuthType(folderOf(env)) ?? fromEnv;
}

/** Writes defaults that the user's settings override. Without them qwen silently retries a spent quota for 40 minutes. */
function writeDefaults({ promptFile, commandMs }: AgentRequest): string | undefined {
  if (SYSTEM_FOLDERS.some((folder) => existsSync(join(folder, 'system-defaults.json')))) return undefined;
  const file = join(dirname(promptFile), 'qwen-defaults.json');
  const settings = {
    model: { generationConfig: { maxRetries: 0 } },
    // Each costs further requests, and memory would carry one call's context into the next.
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
    ui: { enableFollowupSuggestions: false },
    tools: { shell: { defaultTimeoutMs: Math.ceil(commandMs) } },
  };
  writeJson(file, settings, { durable: false });
  return file;
}
