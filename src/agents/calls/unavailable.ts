import type { StoredCall } from './stored-call.ts';

/** An optional agent is waited for this long. Past that, the others go on without it. */
export const LONGEST_OPTIONAL_WAIT_MS = 15 * 60_000;
/** For a limit that does not say when it ends, such as a daily quota. */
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

/** Who is known to be unable to answer, so that no request with a stand-in asks them again. */
export class UnavailableAgents {
  private readonly byAgent = new Map<string, Unavailability>();

  /** A fault that an earlier process met may have been fixed since. A limit's end is known. */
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
