import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Grant } from '../../workspace/sandbox/index.ts';
import { homeOf } from '../../workspace/sandbox/rules.ts';
import type { SpawnedProfile } from '../port.ts';
import { choosesSandbox } from './codex/launch.ts';

/** In a state folder, what the CLI would load or run in the user's next session, outside any sandbox. */
const SETTINGS = [
  ...['settings.json', 'config.toml', 'hooks.json', 'CLAUDE.md', 'AGENTS.md', 'GEMINI.md'],
  ...['hooks', 'agents', 'commands', 'plugins', 'extensions', 'rules', 'policies'],
];

/** The cloud logins that a CLI needs where one of these variables sends it through that cloud. */
const CLOUDS: [program: string, variable: string, folder: string, file: string][] = [
  ['claude', 'CLAUDE_CODE_USE_BEDROCK', '.aws', 'AWS_SHARED_CREDENTIALS_FILE'],
  ['claude', 'CLAUDE_CODE_USE_VERTEX', '.config/gcloud', 'GOOGLE_APPLICATION_CREDENTIALS'],
  ['claude', 'CLAUDE_CODE_USE_FOUNDRY', '.azure', 'AZURE_CONFIG_DIR'],
  ['gemini', 'GOOGLE_GENAI_USE_VERTEXAI', '.config/gcloud', 'GOOGLE_APPLICATION_CREDENTIALS'],
];

/** What an agent may reach in the sandbox: its prompt, and the folders in which its program keeps its login and state. */
export function grantFor(profile: SpawnedProfile, env: NodeJS.ProcessEnv, promptFolder: string): Grant {
  const name = profile.kind === 'cli' ? profile.cli : basename(profile.command[0] ?? '');
  const home = homeOf(env);
  const moved = {
    claude: env.CLAUDE_CONFIG_DIR,
    codex: env.CODEX_HOME,
    gemini: env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, '.gemini'),
  };
  const state = moved[name as keyof typeof moved] ?? join(home, `.${name}`);
  // What a first start makes in the sandbox's own home folder would be lost.
  if (profile.kind === 'cli') mkdirSync(state, { recursive: true, mode: 0o700 });
  const others = [
    join(home, `.${name}.json`),
    join(env.XDG_CONFIG_HOME ?? join(home, '.config'), name),
    join(env.XDG_DATA_HOME ?? join(home, '.local/share'), name),
    join(env.XDG_STATE_HOME ?? join(home, '.local/state'), name),
    // claude saves a refreshed token in the login keychain.
    ...(name === 'claude' ? [join(home, 'Library/Keychains')] : []),
  ];
  const clouds = CLOUDS.filter(([program, variable]) => program === name && env[variable]);
  return {
    write: [
      promptFolder,
      state,
      ...others,
      ...clouds.flatMap(([, , folder, file]) => [join(home, folder), env[file] ?? '']),
    ],
    read: SETTINGS.map((entry) => join(state, entry)),
    opened: profile.sandboxWrite,
    hasOwnSandbox: profile.kind === 'cli' && profile.cli === 'codex' && !choosesSandbox(profile),
  };
}
