import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export const configFolder = () => userFolder('XDG_CONFIG_HOME', '.config');
export const cacheFolder = () => userFolder('XDG_CACHE_HOME', '.cache');

function userFolder(variable: string, fallback: string): string {
  const base = process.env[variable] ?? '';
  return join(isAbsolute(base) ? base : join(homedir(), fallback), 'loopx');
}
