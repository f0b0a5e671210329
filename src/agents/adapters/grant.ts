import { mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Grant } from '../../workspace/sandbox/index.ts';
import { homeOf } from '../../workspace/sandbox/rules.ts';
import type { AgentRequest } from '../port.ts';
import { programOf, type SpawnedProfile } from './adapter.ts';

/** In a state folder, what most CLIs would load or run in the user's next session, outside any sandbox. */
const SETTINGS = [
  'settings.json',
  'config.toml',
  'hooks.json',
  'AGENTS.md',
  'hooks',
  'agents',
  'commands',
  'plugins',
  'extensions',
  'rules',
  'policies',
];

const CLOUDS = {
  aws: ['.aws', 'AWS_SHARED_CREDENTIALS_FILE'],
  google: ['.config/gcloud', 'GOOGLE_APPLICATION_CREDENTIALS'],
  azure: ['.azure', 'AZURE_CONFIG_DIR'],
} as const;

/** What an agent may reach in the sandbox: its prompt, and the folders in which its program keeps its login and state. */
export function grantFor(
  profile: SpawnedProfile,
  env: NodeJS.ProcessEnv,
  { promptFile, checkout }: Pick<AgentRequest, 'promptFile' | 'checkout'>,
): Grant {
  const { adapter } = profile;
  const name = adapter.install ? adapter.name : basename(programOf(profile));
  const usual = { folders: [join(homeOf(env), `.${name}`)], files: [join(homeOf(env), `.${name}.json`)] };
  const declared = adapter.state?.(env);
  const { folders, files = [] } = declared ?? usual;
  // Created here, because a folder that the CLI creates in the sandbox's temporary home would be lost.
  for (const folder of declared?.folders ?? []) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const settings = [...SETTINGS, ...(declared?.settings ?? [])];
  return {
    write: [
      dirname(promptFile),
      ...folders,
      ...files,
      ...Object.values(xdgFolders(name, env)),
      ...(declared?.shared ?? []),
    ],
    read: folders.flatMap((folder) => settings.map((entry) => join(folder, entry))),
    opened: profile.sandboxWrite,
    hasOwnSandbox: adapter.hasOwnSandbox?.(profile, env, checkout),
  };
}

export function xdgFolders(name: string, env: NodeJS.ProcessEnv): Record<'config' | 'data' | 'state', string> {
  return {
    config: join(env.XDG_CONFIG_HOME ?? join(homeOf(env), '.config'), name),
    data: join(env.XDG_DATA_HOME ?? join(homeOf(env), '.local/share'), name),
    state: join(env.XDG_STATE_HOME ?? join(homeOf(env), '.local/state'), name),
  };
}

/** The paths of a cloud provider's credentials: the usual folder, and the one that its variable names. */
export function cloudLogin(env: NodeJS.ProcessEnv, cloud: keyof typeof CLOUDS): string[] {
  const [folder, variable] = CLOUDS[cloud];
  return [join(homeOf(env), folder), env[variable] ?? ''];
}

/** On macOS a CLI saves a refreshed token in the login keychain. */
export function keychains(env: NodeJS.ProcessEnv): string {
  return join(homeOf(env), 'Library/Keychains');
}
