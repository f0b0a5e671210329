import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfPresent } from '../../../system/files.ts';

export function geminiFolder(env: NodeJS.ProcessEnv): string {
  return join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini');
}

/** How gemini will sign in: the way saved in its settings, else the one that the environment suggests. */
export function authMethod(env: NodeJS.ProcessEnv): string | undefined {
  // The file may hold comments, so it is searched and not parsed.
  const settings = readIfPresent(join(geminiFolder(env), 'settings.json')) ?? '';
  const saved = /^(?!\s*\/\/).*"selected(?:Auth)?Type"\s*:\s*"([^"]+)"/m.exec(settings)?.[1];
  if (saved) return saved;
  if (env.GOOGLE_GENAI_USE_GCA === 'true') return 'oauth-personal';
  if (env.GOOGLE_GENAI_USE_VERTEXAI === 'true') return 'vertex-ai';
  return env.GEMINI_API_KEY ? 'gemini-api-key' : undefined;
}
