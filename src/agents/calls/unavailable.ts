import type { StoredCall } from './stored-call.ts';

/** The longest wait for an optional agent. After that, the others continue without it. */
export const LONGEST_OPTIONAL_WAIT_MS = 15 * 60_000;
/** The assumed length of a limit that does not say when it ends, such as a daily quota. */
const UNDATED_LIMIT_MS = 60 * 60_000;

export interface Unavailability {
  message: string;
  remedy: string;
  /** The end of a usage limit. A login or account fault lasts until the run is resumed. */
  until?: number;
}

/** When the usage limit that this call met will end, if that is too far off to wait for an optional agent. */
export function endOfLongLimit({ outcome, startedAt, durationMs }: StoredCall): number | undefined {
  if (outcome.kind !== 'limit') return undefined;
  const endedAt = Date.parse(startedAt) + durationMs;
  const until = outcome.resetsAt ?? endedAt + UNDATED_LIMIT_MS;
  return until - endedAt > LONGEST_OPTIONAL_WAIT_MS ? until : undefined;
}

/** Tracks the agents that cannot answer, so that requests with an alternative skip them. */
export class UnavailableAgents {
  private readonly byAgent = new Map<string, Unavailability>();

  /** From an earlier process only usage limits count, since a login error may have been fixed in the meantime. */
  note(call: StoredCall, { isEarlier }: { isEarlier: boolean }): void {
    const { agent, outcome } = call;
    const until = endOfLongLimit(call);
    if (outcome.kind === 'reply') this.byAgent.delete(agent);
    else if (until) {
      const message = `${agent} is at a usage limit. It said: ${outcome.message}`;
      this.byAgent.set(agent, { message, remedy: `It is left out until ${new Date(until).toLocaleString()}.`, until });
    } else if (outcome.kind === 'needs-person' && !isEarlier) {
      const remedy = `${outcome.remedy} It is left out until the run is next started or resumed.`;
      this.byAgent.set(agent, { message: `${agent} cannot work: ${outcome.message}`, remedy });
    }
  }

  of(agent: string): Unavailability | undefined {
    const unavailability = this.byAgent.get(agent);
    return unavailability?.until !== undefined && unavailability.until <= Date.now() ? undefined : unavailability;
  }
}
