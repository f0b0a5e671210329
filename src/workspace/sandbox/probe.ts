import { exists } from '../../system/entries.ts';
import { readIfPresent } from '../../system/files.ts';
import { describeOutput, runProcess, succeeded } from '../../system/process.ts';
import { which } from '../../system/which.ts';
import { ISOLATION } from './bubblewrap.ts';

const DEADLINE_MS = 10_000;

export type Probe =
  /** `nests`: a sandbox can be started inside this one. */
  { kind: 'bubblewrap' | 'seatbelt'; program: string; nests: boolean } | { kind: 'none'; reason: string; fix: string };

/** Finds out which sandbox this machine can start. */
export async function probeSandbox(): Promise<Probe> {
  const start = (command: string, ...args: string[]) =>
    runProcess({ command, args, cwd: '/', deadlineMs: DEADLINE_MS });
  if (process.platform === 'darwin') {
    const program = '/usr/bin/sandbox-exec';
    const result = await start(program, '-p', '(version 1)(allow default)', '/usr/bin/true');
    if (succeeded(result)) return { kind: 'seatbelt', program, nests: false };
    const reason = `sandbox-exec cannot start: ${describeOutput(result)}`;
    return { kind: 'none', reason, fix: 'It does not work inside another sandbox, so run angry-ralph outside that.' };
  }
  const program = which('bwrap');
  if (!program) return { kind: 'none', reason: 'bubblewrap is not installed', fix: installAdvice() };
  const nothing = ['/bin/sh', '-c', ':'];
  // The inner sandbox mounts no /proc: root is refused a second one, and codex then runs without it too.
  const inner = [program, '--ro-bind', '/', '/', '--unshare-user', '--unshare-pid'];
  if (succeeded(await start(program, ...ISOLATION, ...inner, ...nothing)))
    return { kind: 'bubblewrap', program, nests: true };
  const result = await start(program, ...ISOLATION, ...nothing);
  if (succeeded(result)) return { kind: 'bubblewrap', program, nests: false };
  return { kind: 'none', reason: `bubblewrap cannot start: ${describeOutput(result)}`, fix: namespaceAdvice() };
}

function installAdvice(): string {
  const commands = {
    'apt-get': 'apt-get install',
    dnf: 'dnf install',
    pacman: 'pacman -S',
    zypper: 'zypper install',
    apk: 'apk add',
  };
  const command = Object.entries(commands).find(([manager]) => which(manager))?.[1];
  return command ? `Run: sudo ${command} bubblewrap` : "Install your system's bubblewrap package.";
}

function namespaceAdvice(): string {
  const setting = (name: string) => readIfPresent(`/proc/sys/${name.replace('.', '/')}`)?.trim();
  if (exists('/.dockerenv') || exists('/run/.containerenv')) {
    return 'This container forbids user namespaces. If it holds nothing but the project, let it be the sandbox: set sandbox: off.';
  }
  if (setting('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    return 'AppArmor forbids user namespaces. Load its bwrap-userns-restrict profile, or run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0';
  }
  if (setting('kernel.unprivileged_userns_clone') === '0')
    return 'Run: sudo sysctl -w kernel.unprivileged_userns_clone=1';
  return 'Allow user namespaces, for example with: sudo sysctl -w user.max_user_namespaces=15000';
}
