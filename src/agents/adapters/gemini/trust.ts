import { dirname, join } from 'node:path';
import { isInside, readJson, realPath } from '../../../system/files.ts';
import { asFields } from '../fields.ts';
import { geminiFolder } from './auth.ts';

/** Whether the user has told gemini to trust this folder. As in gemini, the longest entry that covers it decides. */
export function isTrusted(folder: string, env: NodeJS.ProcessEnv): boolean {
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(geminiFolder(env), 'trustedFolders.json');
  const covering = Object.entries(asFields(readJson(file)))
    .filter(([path, trust]) => isInside(realPath(trust === 'TRUST_PARENT' ? dirname(path) : path), realPath(folder)))
    .sort(([a], [b]) => b.length - a.length);
  const level = covering[0]?.[1];
  return level === 'TRUST_FOLDER' || level === 'TRUST_PARENT';
}
