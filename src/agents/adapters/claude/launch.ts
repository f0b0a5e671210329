import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeJson } from '../../../system/files.ts';
import type { AgentRequest } from '../../port.ts';
import type { SpawnedProfile } from '../adapter.ts';
import type { Launch } from '../cli.ts';
import { promptArgument } from '../prompt-argument.ts';
import { type Behavior, checkoutRules, loginSettings, patternIn } from './settings.ts';

/** Read stops at 25,000 tokens, and dense text has nearly one token per byte. */
const READ_LIMITS = { partBytes: 24_000 };

/** claude's default for the longest command timeout that the model may ask for. */
const LONGEST_COMMAND_MS = 600_000;

const ACCESS = {
  write: [
    '--permission-mode',
    'acceptEdits',
    '--tools',
    'Bash,Read,Edit,Write,Glob,Grep,Skill',
    '--allowedTools',
    'Bash,Skill',
  ],
  // Limiting the tools is not enough: the project's hooks would still run.
  read: ['--permission-mode', 'dontAsk', '--tools', 'Read,Glob,Grep', '--safe-mode', '--setting-sources', 'user'],
};

export function launchClaude(profile: SpawnedProfile, request: AgentRequest): Launch {
  const { access, promptFile, schemaFile, commandMs, env } = request;
  const atLeast = (name: string, least = 0) => String(Math.ceil(Math.max(commandMs, Number(env[name]) || least)));
  return {
    args: [
      // First, because the options that take a list would swallow it.
      ...['-p', promptArgument(promptFile, READ_LIMITS)],
      // Without partial messages, claude prints nothing during a long answer and would hit the idle timeout.
      ...['--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
      ...ACCESS[access],
      ...settingsFlags(profile, request),
      ...['--add-dir', dirname(promptFile), '--strict-mcp-config', '--no-session-persistence'],
      ...(schemaFile ? ['--json-schema', readFileSync(schemaFile, 'utf8').trim()] : []),
      ...(profile.model ? ['--model', profile.model] : []),
      ...(profile.args ?? []),
    ],
    env: {
      // Keeps an `@` in a path as text. Builders need attachments, which deliver a subfolder's CLAUDE.md, rules and skills.
      ...(access === 'read' && { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' }),
      // Otherwise a test suite is cut at two minutes.
      BASH_DEFAULT_TIMEOUT_MS: atLeast('BASH_DEFAULT_TIMEOUT_MS'),
      BASH_MAX_TIMEOUT_MS: atLeast('BASH_MAX_TIMEOUT_MS', LONGEST_COMMAND_MS),
      // A command in the background keeps the CLI alive after its result.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
      // Set by a Claude Code session that started us. Some releases refuse to run inside another session.
      CLAUDECODE: undefined,
      CLAUDE_CODE_ENTRYPOINT: undefined,
      CLAUDE_CODE_SESSION_ID: undefined,
      CLAUDE_CODE_SSE_PORT: undefined,
    },
  };
}

/** Settings go in a file, because they may hold a key and anyone on the machine can read a command line. */
function settingsFlags(profile: SpawnedProfile, { checkout, workspace, promptFile, env }: AgentRequest): string[] {
  const rules = checkoutRules(checkout, { ...env, ...profile.env });
  const moved = (wanted: Behavior) =>
    rules.filter(({ behavior }) => behavior === wanted).map((rule) => `${rule.tool}(${patternIn(workspace, rule)})`);
  const file = join(dirname(promptFile), 'claude-settings.json');
  const settings = {
    ...loginSettings(checkout),
    permissions: { ask: moved('ask'), deny: moved('deny') },
    // If claude's own sandbox is on, ours may be off, so no command may leave it.
    sandbox: { allowUnsandboxedCommands: false },
  };
  writeJson(file, settings, { mode: 0o600, durable: false });
  return ['--settings', file];
}
