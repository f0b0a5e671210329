import { existsSync } from 'node:fs';
import { writableCaches } from '../../../workspace/sandbox/caches.ts';
import type { AgentRequest } from '../../port.ts';
import type { SpawnedProfile } from '../adapter.ts';
import type { Launch } from '../cli.ts';
import { promptArgument } from '../prompt-argument.ts';
import { carriedConfig, configFlags } from './config.ts';

/** A command's output loses its middle past 40,000 bytes, counted after JSON has doubled each quote and newline. */
const READ_LIMITS = { partBytes: 19_000 };

const SETTINGS = {
  approval_policy: 'never',
  web_search: 'disabled',
  // A login shell would replace the PATH that the tests are run with.
  allow_login_shell: false,
  // With this on, codex retries an unreachable server forever.
  'features.unbounded_connection_retries': false,
  // Hooks, like the features in DISABLED, act outside the sandbox. Older releases reject `--disable hooks`.
  'features.hooks': false,
};
const DISABLED = ['apps', 'plugins'];

/** codex prints nothing while a reply streams in, but can log each piece of it. */
const LOGGING = 'error,codex_api::sse::responses=trace,codex_app_server::outgoing_message=trace';
const HEARTBEAT = /^\S+ +(TRACE|DEBUG|INFO) /;

const ACCESS = {
  write: { sandbox: 'workspace-write', settings: { 'sandbox_workspace_write.network_access': true } },
  read: { sandbox: 'read-only', settings: {} },
};

export function launchCodex(profile: SpawnedProfile, request: AgentRequest): Launch {
  const env = { ...request.env, ...profile.env };
  const carried = carriedConfig(env, request.access, profile.args);
  const { sandbox, settings } = ACCESS[request.access];
  const caches =
    request.access === 'write' ? [...writableCaches(env), ...(profile.sandboxWrite ?? []).filter(existsSync)] : [];
  return {
    args: [
      ...['exec', '--json', '--ephemeral', '--skip-git-repo-check'],
      // The user's rules and MCP servers would run outside the sandbox.
      ...['--ignore-rules', '--ignore-user-config'],
      ...(choosesSandbox(profile) ? [] : ['--sandbox', sandbox]),
      ...DISABLED.flatMap((feature) => ['--disable', feature]),
      // `-c` is deprecated in favour of config.toml, which is the user's. These settings have no flag of their own.
      ...configFlags({ ...carried.settings, ...SETTINGS, ...settings }),
      ...caches.flatMap((folder) => ['--add-dir', folder]),
      ...(request.schemaFile ? ['--output-schema', request.schemaFile] : []),
      ...(profile.model ? ['--model', profile.model] : []),
      ...(profile.args ?? []),
      ...['--', promptArgument(request.promptFile, READ_LIMITS)],
    ],
    env: { ...carried.env, RUST_LOG: LOGGING },
    heartbeat: HEARTBEAT,
  };
}

/** Whether the user's arguments set the sandbox mode. codex rejects a second one. */
export function choosesSandbox({ args = [] }: SpawnedProfile): boolean {
  return args.some((argument) =>
    /^(-s|--sandbox|--yolo|--dangerously-bypass-approvals-and-sandbox)(=|$)/.test(argument),
  );
}
