import { agentAt, type TimedEvent } from '../../state/events.ts';
import { ofType } from '../../state/journal.ts';
import { oneLine } from '../../system/text.ts';
import { claimOf, resultOf, type TracedCall } from '../calls.ts';
import type { Rejection, Span, Timeline } from './model.ts';

/** `now` is given while the run goes on. */
export function buildTimeline(events: readonly TimedEvent[], calls: readonly TracedCall[], now?: string): Timeline {
  const { at, resumedAtMs } = runningClock(events);
  const totalMs = at(now ?? events.at(-1)?.time ?? '');
  const endOfSession = (startMs: number) => resumedAtMs.find((ms) => ms > startMs) ?? totalMs;

  const spans = calls.map((traced): Span => {
    const { call, step, section, stored, gates } = traced;
    const agent = agentAt(traced);
    const startMs = at(traced.startedAt);
    const durationMs = stored?.durationMs ?? endOfSession(startMs) - startMs;
    const hasFailed = gates?.accepted === false || (stored !== undefined && stored.outcome.kind !== 'reply');
    return { agent, call, step, section, startMs, durationMs, result: resultOf(traced, now !== undefined), hasFailed };
  });
  for (const { time, purpose, section, result, duration_ms } of ofType(events, 'command_finished')) {
    const place = { startMs: Math.max(0, at(time) - duration_ms), durationMs: duration_ms };
    spans.push({ agent: null, step: purpose, section, ...place, result, hasFailed: false });
  }
  const waitEnds = ofType(events, 'wait_finished');
  for (const { time, agent, reason } of ofType(events, 'wait_started')) {
    const end = waitEnds.find((other) => other.agent === agent && other.time >= time);
    const startMs = at(time);
    const durationMs = Math.min(endOfSession(startMs), end ? at(end.time) : totalMs) - startMs;
    spans.push({ agent, step: 'wait', startMs, durationMs, result: reason, hasFailed: false });
  }
  return { totalMs, resumedAtMs, spans: spans.sort((a, b) => a.startMs - b.startMs) };
}

/** Puts the timelines of several runs end to end. */
export function joinTimelines(timelines: readonly Timeline[]): Timeline {
  const joined: Timeline = { totalMs: 0, resumedAtMs: [], spans: [] };
  for (const [index, { totalMs, resumedAtMs, spans }] of timelines.entries()) {
    const offsetMs = joined.totalMs;
    if (index > 0) joined.resumedAtMs.push(offsetMs);
    joined.resumedAtMs.push(...resumedAtMs.map((ms) => offsetMs + ms));
    joined.spans = joined.spans.concat(spans.map((span) => ({ ...span, startMs: offsetMs + span.startMs })));
    joined.totalMs += totalMs;
  }
  return joined;
}

/** Also the refusals that followed no call, as after a commit hook has changed the files. */
export function listRejections(events: readonly TimedEvent[], calls: readonly TracedCall[]): Rejection[] {
  const byFindings = new Map(calls.map((call) => [call.gates?.findings, call]));
  return ofType(events, 'gates_judged')
    .filter(({ accepted }) => !accepted)
    .map(({ step, section, findings }) => {
      const traced = byFindings.get(findings);
      const { call, agent, attempt } = traced ?? {};
      return { call, section, step, agent, attempt, claim: traced ? oneLine(claimOf(traced), 400) : '', findings };
    });
}

/** A clock that stands still while the run is stopped, so that a long pause does not dwarf the work. */
function runningClock(events: readonly TimedEvent[]) {
  const turns: { from: string; startMs: number }[] = [];
  const at = (time: string) => {
    const turn = turns.findLast(({ from }) => from <= time);
    return turn ? turn.startMs + Date.parse(time) - Date.parse(turn.from) : 0;
  };
  for (const [index, { type, time }] of events.entries()) {
    if (index === 0 || type === 'run_started') turns.push({ from: time, startMs: at(events[index - 1]?.time ?? '') });
  }
  return { at, resumedAtMs: turns.slice(1).map(({ startMs }) => startMs) };
}
