import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfPresent } from '../../../system/files.ts';
import { asFields, asText } from '../fields.ts';

export function geminiFolder(env: NodeJS.ProcessEnv): string {
  return join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini');
}

/** The login method in the settings of gemini or of its fork qwen. The file may hold comments. */
export function savedAuthType(folder: string): string | undefined {
  const settings = asFields(parse(readIfPresent(join(folder, 'settings.json')) ?? ''));
  const { selectedType } = asFields(asFields(settings.security).auth);
  return asText(selectedType) || asText(settings.selectedAuthType) || undefined;
}

/** How gemini will sign in: the way saved in its settings, else the one that the environment suggests. */
export function authMethod(env: NodeJS.ProcessEnv): string | undefined {
  const saved = savedAuthType(geminiFolder(env));
  if (saved) return saved;
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'oauth-personal';
  if (env.GOOGLE_GENAI_USE_VERTEXAI === 'true') return 'vertex-ai';
  return env.GEMINI_API_KEY ? 'gemini-api-key' : undefined;
}
