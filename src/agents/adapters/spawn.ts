import { LineSplitter, OutputSample } from '../../system/output.ts';
import type { ProcessResult, ProcessSpec } from '../../system/process.ts';
import { formatDuration, oneLine } from '../../system/text.ts';
import { findSandboxHint } from '../../workspace/sandbox/hints.ts';
import { type AgentRequest, MAX_REPLY_MEGABYTES, type Outcome } from '../port.ts';
import { programOf, type SpawnedProfile } from './adapter.ts';
import { grantFor } from './grant.ts';
import { remedyFor } from './remedies.ts';

interface Run
  extends Pick<
    ProcessSpec,
    'args' | 'env' | 'stdinFile' | 'stdin' | 'stdoutFile' | 'linger' | 'onStdout' | 'onStderr'
  > {
  /** Takes stdout's lines in place of the transcript. */
  onLine?(line: string): void;
  /** Sees stderr's lines, which still go to the transcript. */
  onErrorLine?(line: string): void;
  heartbeat?: RegExp;
  isRunningTool?(): boolean;
  /** For a reviewer whose own settings cannot be relied on: the sandbox keeps it from writing. */
  isReadOnly?: boolean;
}

/** Runs the agent's program under the request's deadlines, and passes all that it prints to the transcript. */
export async function runAgent(profile: SpawnedProfile, request: AgentRequest, run: Run): Promise<ProcessResult> {
  const stdout = new LineSplitter(run.onLine ?? ((line) => request.onOutput(line)));
  const errors = new OutputSample();
  const stderr = new LineSplitter((line) => {
    if (run.heartbeat?.test(line)) return;
    errors.add(Buffer.from(`${line}\n`));
    run.onErrorLine?.(line);
    request.onOutput(line);
  });
  const env = { ...request.env, ...run.env, ...profile.env, ...callVariables(request) };
  const spec: ProcessSpec = {
    ...run,
    command: programOf(profile),
    cwd: request.workspace,
    env,
    signal: request.signal,
    idleMs: () => request.idleMs + (run.isRunningTool?.() ? request.commandMs : 0),
    deadlineMs: request.deadlineMs,
    onStdout(chunk) {
      run.onStdout?.(chunk);
      stdout.add(chunk);
    },
    onStderr(chunk) {
      run.onStderr?.(chunk);
      stderr.add(chunk);
    },
  };
  const grant = grantFor(profile, env, request);
  if (run.isReadOnly) grant.read = [...(grant.read ?? []), request.workspace];
  const result = await request.exec(spec, grant);
  stdout.end();
  stderr.end();
  if (!run.heartbeat || result.ending === 'not-started') return result;
  return { ...result, stderr: `${errors}${findSandboxHint(result.stderr) ?? ''}` };
}

/** The outcome of a process that failed to start or timed out. Otherwise undefined. */
export function outcomeOfInterruption(
  profile: SpawnedProfile,
  request: AgentRequest,
  result: ProcessResult,
): Outcome | undefined {
  const timeout = (what: string, flag: string): Outcome => ({
    kind: 'timeout',
    message: `${profile.name} ${what} and was stopped. If that is normal for it, raise ${flag}.`,
  });
  switch (result.ending) {
    case 'not-started': {
      const message = `${profile.name} could not be started: ${oneLine(result.stderr)}`;
      return { kind: 'needs-person', message, remedy: remedyFor('missing', profile) };
    }
    case 'idle':
      return timeout(`printed nothing for ${formatDuration(request.idleMs)}`, '--idle-timeout-seconds');
    case 'deadline':
      return timeout(`was still at work after ${formatDuration(request.deadlineMs)}`, '--hard-timeout-seconds');
    default:
      return undefined;
  }
}

export function replyTooLong(profile: SpawnedProfile): Outcome {
  return { kind: 'failed', message: `The reply from ${profile.name} is over the limit of ${MAX_REPLY_MEGABYTES} MB.` };
}

// An undefined value removes the variable, which may be inherited from a run that started this one.
function callVariables(request: AgentRequest): NodeJS.ProcessEnv {
  return {
    ANGRY_RALPH_STEP: request.step,
    ANGRY_RALPH_AGENT: request.agent,
    ANGRY_RALPH_SECTION: request.section,
    ANGRY_RALPH_UNIT: request.unit && oneLine(request.unit, 1000),
    ANGRY_RALPH_ATTEMPT: String(request.attempt),
    ANGRY_RALPH_PROMPT_FILE: request.promptFile,
    ANGRY_RALPH_SCHEMA_FILE: request.schemaFile,
  };
}
