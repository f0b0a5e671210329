import { posix } from 'node:path';

/** The project's configuration, at the repository's root or in the folder of one of its projects. */
export const CONFIG_FILE = 'angry-ralph.yaml';

const DEPENDENCY_FOLDERS = new Set([
  'node_modules',
  'bower_components',
  '.venv',
  'venv',
  '.pnpm-store',
  'site-packages',
]);

const SIDE_FOLDERS = /^(\..*|docs?|specs?|notes|plans?|tests?|dist|build|target)$/;

const CACHE_NAMES = new Set([
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.hypothesis',
  '.tox',
  '.nox',
  '.turbo',
  '.nx',
  '.gradle',
  '.parcel-cache',
  '.eslintcache',
  '.nyc_output',
  '.DS_Store',
]);

const MANIFESTS =
  /^(package\.json|pnpm-workspace\.yaml|pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile|go\.(mod|work)|Cargo\.toml|Gemfile|pom\.xml|build\.gradle(\.kts)?|composer\.json|.*\.csproj)$/;

const LOCK_FILES =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|go\.(work\.)?sum|packages\.lock\.json|gradle\.lockfile|.*\.lock)$/;

/** The installed-dependencies folder that holds `path`, such as `web/node_modules/`. */
export function dependencyFolderOf(path: string): string | undefined {
  const folders = path.split('/').slice(0, -1);
  const depth = folders.findIndex((name) => DEPENDENCY_FOLDERS.has(name));
  return depth === -1 ? undefined : `${folders.slice(0, depth + 1).join('/')}/`;
}

/** Whether the folder, such as `docs` or `dist`, belongs to the project around it and is never a project itself. */
export function isSideFolder(path: string): boolean {
  return SIDE_FOLDERS.test(posix.basename(path)) || dependencyFolderOf(`${path}/`) !== undefined;
}

/** Whether the path is a cache that some tool writes and can make again. */
export function isToolCache(path: string): boolean {
  return path.split('/').some((name) => CACHE_NAMES.has(name) || /\.(pyc|tsbuildinfo|egg-info)$/.test(name));
}

export function isManifest(path: string): boolean {
  return MANIFESTS.test(posix.basename(path));
}

export function isLockFile(path: string): boolean {
  return LOCK_FILES.test(posix.basename(path));
}

export function namesDependencies(path: string): boolean {
  return isManifest(path) || isLockFile(path);
}

/** `.env` and its variants, but not the examples that projects publish. */
export function isEnvFile(path: string): boolean {
  const name = posix.basename(path);
  return /^\.env(\..+)?$/.test(name) && !/\.(example|sample|template|dist|defaults?|schema)\b/.test(name);
}

export function withoutTrailingSlash(path: string): string {
  return path.replace(/\/$/, '');
}

/** `a` and `a/b`, for `a/b/c`. */
export function parentFolders(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
