import { NeedsPerson, Paused, Rejected } from '../../system/errors.ts';
import type { Incident } from '../../workspace/incident.ts';
import type { AttachedFile } from '../port.ts';
import type { ReplyOf, Step } from '../replies/index.ts';

export type Ask = <S extends Step>(request: Request<S>) => Promise<Answer<S>>;

export interface Request<S extends Step> {
  step: S;
  agent: string;
  section?: string;
  unit?: string;
  /** Distinguishes requests of the same step and section. Repeating a turn returns the stored reply. */
  turn: string | number;
  prompt: string;
  /** Screenshots, which are put beside the prompt. */
  files?: AttachedFile[];
  /** Retries after a crash. A caller that counts failures itself sets this to 0. */
  crashRetries?: number;
  /** Another agent is asked if this one fails, so the call does not wait out an outage or a long usage limit. */
  hasAlternative?: boolean;
}

export interface Answer<S extends Step> {
  reply: ReplyOf<S>;
  /** The agent that answered, which may be a fallback. */
  agent: string;
  isPlainText: boolean;
  incidents: Incident[];
}

/** The agent gave no usable reply, even after retries. */
export class AgentFailed extends Rejected {}
export class AgentTimedOut extends AgentFailed {}
/** A login, billing or set-up fault. */
export class AgentUnavailable extends NeedsPerson {}

/** A usage limit lasts longer than the call may wait. */
export class AgentAtLimit extends Paused {
  /** Epoch milliseconds. */
  until = 0;
}
