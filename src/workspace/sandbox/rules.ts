import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isInside } from '../../system/files.ts';
import { cacheLocks, writableCaches } from './caches.ts';

/**
 * Relative to the home folder. Registry logins, such as `.npmrc` and `.netrc`, stay readable because installs need
 * them.
 */
const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.password-store', '.git-credentials', '.config/git/credentials', '.cache/git/credential'],
  ...['.aws', '.azure', '.config/gcloud', '.kube', '.oci', '.config/doctl', '.fly', '.config/hcloud', '.config/rclone'],
  ...['.config/temporalio', 'Library/Application Support/temporalio'],
  ...['.docker/config.json', '.terraform.d', '.pulumi/credentials.json', '.vault-token', '.config/sops', '.config/op'],
  ...['.config/gh', '.config/hub', '.config/glab-cli', '.pypirc', '.gem/credentials', '.cache/huggingface/token'],
  ...['.1password', '.local/share/keyrings', '.mozilla', '.config/google-chrome', '.config/chromium'],
  ...['.bash_history', '.zsh_history', '.config/angry-ralph'],
];
const CREDENTIAL_VARIABLES = [
  ...['SSH_AUTH_SOCK', 'GNUPGHOME', 'GH_CONFIG_DIR', 'CLOUDSDK_CONFIG', 'AZURE_CONFIG_DIR', 'KUBECONFIG'],
  ...['AWS_SHARED_CREDENTIALS_FILE', 'GOOGLE_APPLICATION_CREDENTIALS'],
];

export type Access = 'write' | 'read' | 'hide';

/** A rule applies to a path and everything below it, unless a deeper rule overrides it. The default is read-only. */
export interface Rule {
  path: string;
  access: Access;
}

export type Paths = Partial<Record<Access, readonly string[]>>;

/**
 * Returns the rules for one command, shallowest first. `own` are the paths of its workspace and its agent, and `opened`
 * those of `sandbox_write`. If two name the same path, the later wins.
 */
export function rulesFor(env: NodeJS.ProcessEnv, own: readonly Paths[], opened: readonly string[]): Rule[] {
  const layers: Paths[] = [{ write: [...writableCaches(env), ...cacheLocks(env)], hide: credentialPaths(env) }, ...own];
  const rules = new Map<string, Access>();
  for (const layer of layers) {
    for (const access of ['hide', 'read', 'write'] as const) {
      for (const path of realPaths(layer[access])) rules.set(path, access);
    }
  }
  for (const path of realPaths(opened)) rules.set(path, 'write');
  return [...rules].map(([path, access]) => ({ path, access })).sort((a, b) => a.path.length - b.path.length);
}

export function accessTo(path: string, rules: readonly Rule[]): Access {
  return rules.findLast((rule) => isInside(rule.path, path))?.access ?? 'read';
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME ?? homedir();
}

function credentialPaths(env: NodeJS.ProcessEnv): string[] {
  const { XDG_CONFIG_HOME: config, XDG_DATA_HOME: data, XDG_RUNTIME_DIR: runtime } = env;
  const moved = (name: string) => [
    ...(config && name.startsWith('.config/') ? [name.replace('.config', config)] : []),
    ...(data && name.startsWith('.local/share/') ? [name.replace('.local/share', data)] : []),
  ];
  // The session's bus leads to the keyring, and systemd's socket to commands that run outside.
  const sockets = runtime ? ['bus', 'systemd', 'gnupg', 'keyring', 'gcr'].map((name) => join(runtime, name)) : [];
  return [
    ...CREDENTIALS.flatMap((name) => [join(homeOf(env), name), ...moved(name)]),
    ...CREDENTIAL_VARIABLES.flatMap((name) => env[name] ?? []),
    ...sockets,
  ];
}

/** A sandbox can only mount what exists, and applies its rules to a link's target. */
function realPaths(paths: readonly string[] = []): string[] {
  return paths.filter((path) => path.startsWith('/') && existsSync(path)).map((path) => realpathSync(path));
}
