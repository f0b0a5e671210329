import { UsageError } from '../../system/errors.ts';
import { type ProcessResult, type ProcessSpec, runProcess } from '../../system/process.ts';
import { oneLine } from '../../system/text.ts';
import { which } from '../../system/which.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import { type Probe, probeSandbox } from './probe.ts';
import { accessTo, type Paths, type Rule, rulesFor } from './rules.ts';
import { seatbeltProfile } from './seatbelt.ts';

const HINT_START = 'This ran in the sandbox';
const WRITE_REFUSED =
  process.platform === 'darwin' ? /.*(Operation not permitted|EPERM).*/ : /.*(Read-only file system|EROFS).*/i;

export interface SandboxSettings {
  mode: 'auto' | 'required' | 'off';
  /** Absolute paths that confined processes may read and write too. */
  write: string[];
}

/** What one command needs beyond its workspace. */
export interface Grant extends Paths {
  /** From the agent's own `sandbox_write`. */
  opened?: readonly string[];
  /** It starts a sandbox of its own. Where ours cannot hold that, only its own applies. */
  hasOwnSandbox?: boolean;
}

export type Exec = (spec: ProcessSpec, grant?: Grant) => Promise<ProcessResult>;

/** Confines processes: they read all but credentials, write only where they are let, and leave nothing running. */
export class Sandbox {
  static readonly OFF = new Sandbox({ kind: 'none', reason: 'sandbox is set to off', fix: '' }, []);

  constructor(
    private readonly probe: Probe,
    private readonly opened: readonly string[],
  ) {}

  static async open({ mode, write }: SandboxSettings): Promise<Sandbox> {
    if (mode === 'off') return Sandbox.OFF;
    const probe = await probeSandbox();
    if (probe.kind === 'none' && mode === 'required') {
      throw new UsageError(`A sandbox is required, and there is none: ${probe.reason}.`, probe.fix);
    }
    return new Sandbox(probe, write);
  }

  /** Undefined where commands are confined. */
  get warning(): string | undefined {
    const { probe } = this;
    if (probe.kind !== 'none') return undefined;
    return `Agents and commands run unconfined, with all your privileges: ${probe.reason}. ${probe.fix}`.trim();
  }

  /** `place` has the paths of the folder that the command works in. */
  async run(spec: ProcessSpec, place: Paths, grant: Grant = {}): Promise<ProcessResult> {
    const { probe } = this;
    const outside = spec.env ?? process.env;
    const program = which(spec.command, outside, spec.cwd);
    if (probe.kind === 'none' || !program || (grant.hasOwnSandbox && !probe.nests)) return runProcess(spec);

    const rules = rulesFor(outside, [place, grant], [...this.opened, ...(grant.opened ?? [])]);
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

/** The sentence that `run` adds to the output of a command that the sandbox seems to have stopped. */
export function findSandboxHint(output: string): string | undefined {
  return output.split('\n').findLast((line) => line.startsWith(HINT_START));
}

function explainFailure(output: string, rules: readonly Rule[]): string | undefined {
  const remedy = 'To allow that, add the path to sandbox_write in angry-ralph.yaml.';
  const refusal = WRITE_REFUSED.exec(output.replace(/[^\n]{400,}/g, (line) => line.slice(0, 400)))?.[0];
  if (refusal)
    return `${HINT_START}, which refused a write outside the workspace ("${oneLine(refusal, 200)}"). ${remedy}`;
  const paths = output.match(/\/[^\s'"`:,;)]+/g) ?? [];
  const hidden = paths.find((path) => accessTo(path, rules) === 'hide');
  if (hidden) return `${HINT_START}, which hides ${hidden}. ${remedy}`;
  return /Permission denied \(publickey|Host key verification failed/.test(output)
    ? `${HINT_START}, which hides ~/.ssh. ${remedy}`
    : undefined;
}

/** Without the variables that lead to what is hidden. */
function environmentFor(outside: NodeJS.ProcessEnv, rules: readonly Rule[]): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...outside, TMUX: undefined, DBUS_SESSION_BUS_ADDRESS: undefined };
  if (env.SSH_AUTH_SOCK && accessTo(env.SSH_AUTH_SOCK, rules) === 'hide') env.SSH_AUTH_SOCK = undefined;
  return env;
}
