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
  /** Tells this request from the others of its step here. Asking again with the same turn gives the stored reply. */
  turn: string | number;
  prompt: string;
  /** Screenshots, which are put beside the prompt. */
  files?: AttachedFile[];
  /** Further tries after a crash, for one who keeps a count of failures and wants none hidden. */
  crashRetries?: number;
  /** Another agent is asked if this one fails, so neither an outage nor a long usage limit is sat out. */
  hasAlternative?: boolean;
}

export interface Answer<S extends Step> {
  reply: ReplyOf<S>;
  /** Who answered: a fallback may have stood in. */
  agent: string;
  isPlainText: boolean;
  incidents: Incident[];
}

/** No usable reply was to be had. */
export class AgentFailed extends Rejected {}
export class AgentTimedOut extends AgentFailed {}
/** A login, billing or set-up fault. */
export class AgentUnavailable extends NeedsPerson {}

/** A usage limit lasts longer than the call may wait. */
export class AgentAtLimit extends Paused {
  /** Epoch milliseconds. */
  until = 0;
}
