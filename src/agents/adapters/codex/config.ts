import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { messageOf, NeedsPerson } from '../../../system/errors.ts';
import { isObject, readIfPresent } from '../../../system/files.ts';
import { asFields, asText, type Fields } from '../fields.ts';
import { shellPolicy } from './shell-policy.ts';

/** Which model answers, where, as whom, and what is reported about it. None of these widens the sandbox. */
const CARRIED_KEYS = [
  ...['model', 'model_provider', 'model_reasoning_effort', 'model_verbosity', 'model_context_window', 'service_tier'],
  ...['model_catalog_json', 'openai_base_url', 'chatgpt_base_url'],
  ...['cli_auth_credentials_store', 'forced_login_method', 'forced_chatgpt_workspace_id'],
  ...['analytics', 'feedback', 'check_for_update_on_startup'],
];

/** What must survive `--ignore-user-config` for codex to reach the model that the user chose, and hide what they hide. */
export function carriedConfig(
  env: NodeJS.ProcessEnv,
  access: 'read' | 'write',
): { settings: Fields; env: Record<string, string> } {
  const config = readConfig(env);
  const settings = Object.fromEntries(Object.entries(config).filter(([key]) => CARRIED_KEYS.includes(key)));
  settings.shell_environment_policy = shellPolicy(asFields(config.shell_environment_policy), access);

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

export function configFlags(settings: Fields): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${inlineToml(value)}`]);
}

/** Throws when the file is not TOML: without it, codex would send the work to a provider that the user did not choose. */
function readConfig(env: NodeJS.ProcessEnv): Fields {
  const path = join(env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex'), 'config.toml');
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
