import type { Exec } from '../workspace/sandbox/index.ts';

/** The one seam between the engine and any agent. */
export interface Agent {
  readonly name: string;
  /** Every failure is an outcome. Only an abort throws. */
  call(request: AgentRequest): Promise<Outcome>;
}

/** Identifies one call, for resuming, recordings and host agents. */
export interface CallKey {
  step: string;
  section?: string;
  unit?: string;
  agent: string;
  /** Counts this agent's calls of this step here, from 1. */
  attempt: number;
}

export interface AgentRequest extends CallKey {
  access: 'read' | 'write';
  workspace: string;
  /** The user's own folder, to which a CLI's trust, rules and login settings are tied. */
  checkout: string;
  /** In a private folder outside the repository, which belongs to this call alone. */
  promptFile: string;
  /** The reply's JSON Schema, beside the prompt: draft-07, every property required and no others allowed. */
  schemaFile?: string;
  /** Starts a process in the workspace's sandbox. */
  exec: Exec;
  /** The environment to start from. */
  env: NodeJS.ProcessEnv;
  idleMs: number;
  deadlineMs: number;
  /** How long the project's tests may take, and so any command that the agent runs. */
  commandMs: number;
  signal: AbortSignal;
  /** One short line on what the agent is doing now. */
  onActivity(text: string): void;
  /** Each line that the agent printed, for the transcript. */
  onOutput(line: string): void;
}

export interface Usage {
  /** Cached tokens included. */
  inputTokens: number;
  outputTokens: number;
  /** Null where the agent reports none, which is not the same as free. */
  costUsd: number | null;
}

export type Outcome = { usage?: Usage } & (
  | {
      kind: 'reply';
      /** The final message alone. */
      text: string;
      /** Tool calls that the agent's own permissions refused. */
      denials?: string[];
    }
  /** `resetsAt` is in epoch milliseconds. */
  | { kind: 'limit'; message: string; resetsAt?: number }
  | { kind: 'timeout'; message: string }
  /** A transient error: the service was overloaded or unreachable. */
  | { kind: 'passing'; message: string }
  /** A crash, silence or a refusal, with no known cause. */
  | { kind: 'failed'; message: string }
  /** Login, billing, a wrong model name: trying again cannot help. */
  | { kind: 'needs-person'; message: string; remedy: string }
);

export const MAX_REPLY_MEGABYTES = 8;
export const MAX_REPLY_BYTES = MAX_REPLY_MEGABYTES * 1024 * 1024;

/** A file that agents get beside every prompt, such as a picture from the spec. */
export interface AttachedFile {
  name: string;
  /** The document that refers to the file by `name`. */
  origin: string;
  bytes: Buffer;
}
