import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { exists } from '../../../system/entries.ts';
import { messageOf, NeedsPerson } from '../../../system/errors.ts';
import { isObject, readIfPresent } from '../../../system/files.ts';
import { homeOf } from '../../../workspace/sandbox/rules.ts';
import { asFields, asText, type Fields } from '../fields.ts';
import { shellPolicy } from './shell-policy.ts';

/** The user's settings for the model, provider, login, instructions and telemetry. None of them widens the sandbox. */
const CARRIED_KEYS = [
  'model',
  'model_provider',
  'model_reasoning_effort',
  'model_verbosity',
  'model_context_window',
  'service_tier',
  'model_catalog_json',
  'openai_base_url',
  'chatgpt_base_url',
  'cli_auth_credentials_store',
  'forced_login_method',
  'forced_chatgpt_workspace_id',
  'instructions',
  'developer_instructions',
  'model_instructions_file',
  'personality',
  'model_reasoning_summary',
  'project_doc_fallback_filenames',
  'project_doc_max_bytes',
  'project_root_markers',
  'skills',
  'compact_prompt',
  'model_auto_compact_token_limit',
  'oss_provider',
  'analytics',
  'feedback',
  'check_for_update_on_startup',
];

/** The parts of the user's configuration that are passed again as flags, because `--ignore-user-config` drops them. */
export function carriedConfig(
  env: NodeJS.ProcessEnv,
  access: 'read' | 'write',
  args: readonly string[] = [],
): { settings: Fields; env: Record<string, string> } {
  const config = withProfile(readConfig(env, 'config.toml'), profileIn(args), env);
  const settings = Object.fromEntries(Object.entries(config).filter(([key]) => CARRIED_KEYS.includes(key)));
  // On the command line, a relative path would start at the workspace.
  for (const key of ['model_instructions_file', 'model_catalog_json']) {
    if (settings[key] && !asText(settings[key]).startsWith('~'))
      settings[key] = resolve(codexFolder(env), asText(settings[key]));
  }
  settings.shell_environment_policy = shellPolicy(asFields(config.shell_environment_policy), access, env);

  // Anyone on the machine can read a command line, so a provider's secrets go through the environment.
  const secrets: Record<string, string> = {};
  const hide = (value: unknown) => {
    const name = `ANGRY_RALPH_CODEX_SECRET_${Object.keys(secrets).length}`;
    secrets[name] = asText(value);
    return name;
  };
  const providers = Object.entries(asFields(config.model_providers)).map(([name, entry]) => {
    const { experimental_bearer_token: token, http_headers: headers, ...provider } = asFields(entry);
    if (token) provider.env_key ??= hide(token);
    for (const [header, value] of Object.entries(asFields(headers))) {
      provider.env_http_headers = { [header]: hide(value), ...asFields(provider.env_http_headers) };
    }
    return [name, provider];
  });
  if (providers.length > 0) settings.model_providers = Object.fromEntries(providers);
  return { settings, env: secrets };
}

export function codexFolder(env: NodeJS.ProcessEnv): string {
  return env.CODEX_HOME || join(homeOf(env), '.codex');
}

function profileIn(args: readonly string[]): string | undefined {
  return /(?:^|\0)(?:-p|--profile)[\0=]([^\0]+)/.exec(args.join('\0'))?.[1];
}

/** A profile is a file of its own, or in older releases a table. `--ignore-user-config` makes codex skip both. */
function withProfile(config: Fields, chosen: string | undefined, env: NodeJS.ProcessEnv): Fields {
  const name = chosen ?? asText(config.profile);
  if (!name) return config;
  const file = `${name}.config.toml`;
  const profile = exists(join(codexFolder(env), file)) ? readConfig(env, file) : asFields(config.profiles)[name];
  if (isObject(profile)) return merged(config, profile);
  throw new NeedsPerson(
    `codex has no profile "${name}".`,
    `Write ${join(codexFolder(env), file)}, or correct the name.`,
  );
}

function merged(under: Fields, over: Fields): Fields {
  const entries = Object.entries(over).map(([key, value]) => [
    key,
    isObject(value) ? merged(asFields(under[key]), value) : value,
  ]);
  return { ...under, ...Object.fromEntries(entries) };
}

export function configFlags(settings: Fields): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${inlineToml(value)}`]);
}

/** Throws when the file is not TOML: without it, codex would send the work to a provider that the user did not choose. */
function readConfig(env: NodeJS.ProcessEnv, name: string): Fields {
  const path = join(codexFolder(env), name);
  try {
    return parse(readIfPresent(path) ?? '');
  } catch (error) {
    throw new NeedsPerson(
      `${path} cannot be read: ${messageOf(error).split('\n')[0]}`,
      `Correct ${path}, or move it away.`,
    );
  }
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, entry]) => `${JSON.stringify(key)}=${inlineToml(entry)}`);
  return `{${pairs.join(',')}}`;
}
