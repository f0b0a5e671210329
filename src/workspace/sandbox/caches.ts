import { mkdirSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { which } from '../../system/which.ts';

const GRADLE_CACHES = ['caches', 'daemon', 'jdks', 'native', 'notifications', 'workers', 'wrapper', '.tmp'];

/**
 * A sandbox makes the home folder read-only, which stops installs and builds. These are the caches of the tools on
 * PATH, without the folders beside them that hold programs and settings.
 */
export function writableCaches(env: NodeJS.ProcessEnv): string[] {
  const home = (...path: string[]) => join(env.HOME ?? homedir(), ...path);
  const under = (root: string, ...names: string[]) => names.map((name) => join(root, name));
  const onMac = process.platform === 'darwin';
  const data = env.XDG_DATA_HOME ?? home('.local/share');
  const pnpmHome = onMac ? home('Library/pnpm') : join(data, 'pnpm');
  const javaHome = javaProperty('user.home', env) ?? accountHome() ?? home();
  const byTool: Record<string, (string | undefined)[]> = {
    npm: [env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? home('.npm')],
    pnpm: under(env.PNPM_HOME ?? pnpmHome, 'store', '.tools'),
    pipenv: [join(data, 'virtualenvs')],
    yarn: [env.YARN_CACHE_FOLDER, home('.yarn/berry')],
    bun: under(env.BUN_INSTALL ?? home('.bun'), 'install/cache'),
    pip: [env.PIP_CACHE_DIR],
    uv: [env.UV_CACHE_DIR, env.UV_PYTHON_INSTALL_DIR ?? join(data, 'uv/python')],
    cargo: [...under(env.CARGO_HOME ?? home('.cargo'), 'registry', 'git'), env.CARGO_TARGET_DIR],
    go: [...under(env.GOPATH?.split(delimiter)[0] || home('go'), 'pkg'), env.GOMODCACHE, env.GOCACHE],
    java: [
      javaProperty('maven.repo.local', env) ?? join(javaHome, '.m2/repository'),
      home('.m2/wrapper'),
      ...under(env.GRADLE_USER_HOME ?? join(javaHome, '.gradle'), ...GRADLE_CACHES),
    ],
    dotnet: [env.NUGET_PACKAGES ?? home('.nuget/packages')],
  };
  const shared = [env.XDG_CACHE_HOME ?? home('.cache'), ...(onMac ? [home('Library/Caches')] : [])];
  const ofTools = Object.entries(byTool).flatMap(([tool, folders]) => (which(tool, env) ? folders : []));
  return [...new Set([...shared, ...ofTools])].filter(isUsable);
}

/** If Cargo cannot write these files it runs without a lock, and two jobs may unpack the same crate at once. */
export function cacheLocks(env: NodeJS.ProcessEnv): string[] {
  const cargo = env.CARGO_HOME ?? join(env.HOME ?? homedir(), '.cargo');
  return ['.package-cache', '.package-cache-mutate'].map((name) => join(cargo, name));
}

function javaProperty(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const flags = [env.JAVA_TOOL_OPTIONS, env.MAVEN_OPTS, env.MAVEN_ARGS].join(' ').split(/\s+/);
  return flags.findLast((flag) => flag.startsWith(`-D${name}=`))?.slice(`-D${name}=`.length);
}

/** Java uses the account's home folder and ignores `HOME`. A container's user may have no account. */
function accountHome(): string | undefined {
  try {
    return userInfo().homedir;
  } catch {
    return undefined;
  }
}

// Creates the folder, because the sandbox can only mount one that exists.
function isUsable(folder: string | undefined): folder is string {
  if (!folder || !isAbsolute(folder)) return false;
  try {
    mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    return false;
  }
}
