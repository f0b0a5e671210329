import { UsageError } from '../../system/errors.ts';
import { type ProcessResult, type ProcessSpec, runProcess } from '../../system/process.ts';
import { oneLine } from '../../system/text.ts';
import { which } from '../../system/which.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import { explainFailure } from './hints.ts';
import { type Probe, probeSandbox } from './probe.ts';
import { accessTo, type Paths, type Rule, rulesFor } from './rules.ts';
import { seatbeltProfile } from './seatbelt.ts';

export interface SandboxSettings {
  mode: 'auto' | 'required' | 'off';
  /** Absolute paths that confined processes may read and write too. */
  write: string[];
  /** The paths of the agents' logins. They are hidden, and each agent's grant reveals only its own. */
  logins?(env: NodeJS.ProcessEnv): string[];
}

/** What one command needs beyond its workspace. */
export interface Grant extends Paths {
  /** From the agent's own `sandbox_write`. */
  opened?: readonly string[];
  /** The command starts its own sandbox. If that cannot be nested in ours, ours is skipped. */
  hasOwnSandbox?: boolean;
}

export type Exec = (spec: ProcessSpec, grant?: Grant) => Promise<ProcessResult>;

/**
 * Confines processes: they can read everything but credentials, write only to allowed paths, and leave nothing running.
 */
export class Sandbox {
  static readonly OFF = new Sandbox({ kind: 'none', reason: 'sandbox is set to off', fix: '' }, []);

  constructor(
    private readonly probe: Probe,
    private readonly opened: readonly string[],
    private readonly logins?: SandboxSettings['logins'],
  ) {}

  static async open({ mode, write, logins }: SandboxSettings): Promise<Sandbox> {
    if (mode === 'off') return Sandbox.OFF;
    const probe = await probeSandbox();
    if (probe.kind === 'none' && mode === 'required') {
      throw new UsageError(`A sandbox is required, and there is none: ${probe.reason}.`, probe.fix);
    }
    return new Sandbox(probe, write, logins);
  }

  /** The warning to show if there is no sandbox. */
  get warning(): string | undefined {
    const { probe } = this;
    if (probe.kind !== 'none') return undefined;
    return `Agents and commands run unconfined, with all your privileges: ${probe.reason}. ${probe.fix}`.trim();
  }

  /** `workspacePaths` are the rules for the folder that the command works in. */
  async run(spec: ProcessSpec, workspacePaths: Paths, grant: Grant = {}): Promise<ProcessResult> {
    const { probe } = this;
    const outside = spec.env ?? process.env;
    const program = which(spec.command, outside, spec.cwd);
    if (probe.kind === 'none' || !program || (grant.hasOwnSandbox && !probe.nests)) return runProcess(spec);

    const rules = rulesFor(
      outside,
      [{ hide: this.logins?.(outside) }, workspacePaths, grant],
      [...this.opened, ...(grant.opened ?? [])],
    );
    const env = environmentFor(outside, rules);
    const wrapper =
      probe.kind === 'seatbelt'
        ? ['-p', seatbeltProfile(rules)]
        : bubblewrapArguments({ ...spec, command: program, env }, rules);
    const args = [...wrapper, program, ...spec.args];
    const result = await runProcess({
      ...spec,
      command: probe.program,
      args,
      env,
      isWrapper: probe.kind === 'bubblewrap',
    });
    if (result.exitCode === 0) return result;
    if (/^(bwrap|sandbox-exec): /.test(result.stderr)) {
      throw new UsageError(
        `The sandbox could not start ${spec.command}: ${oneLine(result.stderr, 400)}`,
        'If it lies in a hidden folder, add that to sandbox_write. To do without the sandbox, set sandbox: off.',
      );
    }
    const hint = explainFailure(result.output, rules);
    return hint ? { ...result, output: `${result.output}\n${hint}\n`, stderr: `${result.stderr}\n${hint}\n` } : result;
  }
}

/** Removes the variables that point at hidden paths, and turns off features that cannot work in the sandbox. */
function environmentFor(outside: NodeJS.ProcessEnv, rules: readonly Rule[]): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...outside, TMUX: undefined, DBUS_SESSION_BUS_ADDRESS: undefined };
  if (env.SSH_AUTH_SOCK && accessTo(env.SSH_AUTH_SOCK, rules) === 'hide') env.SSH_AUTH_SOCK = undefined;
  // Even a headless Chromium makes its profile in `~/.config`.
  env.CHROME_CONFIG_HOME = '/tmp';
  // A daemon that is already running would do the build outside this sandbox.
  env.GRADLE_OPTS = `${env.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon=false`.trim();
  // As root, tar restores the files' owners, and no other user exists here.
  if (process.getuid?.() === 0) env.TAR_OPTIONS = `--no-same-owner ${env.TAR_OPTIONS ?? ''}`.trim();
  return env;
}
