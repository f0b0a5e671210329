import type { UsageTotals } from '../../state/usage.ts';
import { formatDuration, oneLine, plural } from '../../system/text.ts';
import type { Activity, LivePhase, LiveState, Span } from './state.ts';

export interface Row {
  state: 'waiting' | 'running' | 'done' | 'failed' | 'held';
  title: string;
  /** Shown dimly after the title, and below it. */
  note?: string;
  detail?: string;
  children: Row[];
}

interface Moment {
  now: number;
  /** Lines of the terminal. A view that is taller cannot be redrawn. */
  height: number;
  hasEnded: boolean;
}

const SECTION_STATES = {
  pending: 'waiting',
  running: 'running',
  done: 'done',
  failed: 'failed',
  blocked: 'held',
  skipped: 'held',
} as const;
const SPARE_LINES = 4;

/** The live state as a tree of lines: the run, its phases, their sections, and what each is doing. */
export function layOut(live: LiveState, moment: Moment): Row {
  const activities = [...live.activities.values()];
  const listed = new Set(live.current?.sections.map(({ id }) => id));
  const unplaced = activities
    .filter(({ section = '' }) => !listed.has(section))
    .map((each) => activityRow(each, moment));
  const room = moment.height - live.phases.length - 2 * activities.length - SPARE_LINES;
  const phases = live.phases.map((phase): Row => {
    const isCurrent = phase === live.current;
    const unfinished = isCurrent ? ongoing(moment) : 'waiting';
    return {
      state: phase.isFinished ? 'done' : unfinished,
      title: phase.name.replace('_', ' '),
      note: timeOf(phase, isCurrent, moment),
      children: [...sectionRows(phase, activities, room, moment), ...(isCurrent ? unplaced : [])],
    };
  });
  return {
    state: 'running',
    title: live.kind,
    note: [formatDuration(moment.now - live.since), ...describeSpending(live.usage)].join(' · '),
    children: [...(live.current ? [] : unplaced), ...phases],
  };
}

function sectionRows({ sections }: LivePhase, activities: Activity[], room: number, moment: Moment): Row[] {
  const rows = sections.map((section): Row => {
    const isRunning = section.status === 'running';
    const state = isRunning ? ongoing(moment) : SECTION_STATES[section.status];
    const outcome = state === 'held' && !isRunning ? section.status : section.commit?.slice(0, 7);
    return {
      state,
      title: section.id,
      note: [outcome, timeOf(section, isRunning, moment)].filter(Boolean).join(' · '),
      children: activities.filter((each) => each.section === section.id).map((each) => activityRow(each, moment)),
    };
  });
  if (rows.length <= room) return rows;

  const inState = (...states: Row['state'][]) => rows.filter(({ state }) => states.includes(state));
  const running = inState('running');
  const done = inState('done');
  const waiting = inState('waiting');
  const others = [...inState('failed', 'held'), ...waiting].slice(0, Math.max(0, room - running.length - 2));
  const hidden = rows.length - done.length - running.length - others.length;
  const tally = (state: Row['state'], count: number, title: string) =>
    count > 0 ? [{ state, title, children: [] }] : [];
  return [
    ...tally('done', done.length, `${plural(done.length, 'section')} landed`),
    ...rows.filter((row) => running.includes(row) || others.includes(row)),
    ...tally('waiting', hidden, `${hidden} more`),
  ];
}

function activityRow({ title, detail, since, until }: Activity, { now }: Moment): Row {
  return {
    state: until === undefined ? 'running' : 'held',
    title: oneLine(title, 60),
    note: until === undefined ? formatDuration(now - since) : `${formatCountdown(until - now)} left`,
    detail: detail && oneLine(detail),
    children: [],
  };
}

function ongoing({ hasEnded }: Moment): Row['state'] {
  return hasEnded ? 'held' : 'running';
}

function timeOf({ since, tookMs }: Span, isRunning: boolean, { now }: Moment): string | undefined {
  const ms = isRunning && since !== undefined ? now - since : tookMs;
  return ms === undefined ? undefined : formatDuration(ms);
}

function formatCountdown(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const pad = (part: number) => String(Math.floor(part)).padStart(2, '0');
  return `${Math.floor(seconds / 3600)}:${pad((seconds / 60) % 60)}:${pad(seconds % 60)}`;
}

function describeSpending(usage: UsageTotals | undefined): string[] {
  if (!usage?.calls) return [];
  const tokens = (usage.input_tokens + usage.output_tokens).toLocaleString('en-US', { notation: 'compact' });
  return [
    plural(usage.calls, 'call'),
    usage.calls_without_tokens === usage.calls ? 'tokens unknown' : `${tokens} tokens`,
    ...(usage.cost_usd === null ? [] : [`$${usage.cost_usd.toFixed(2)}${usage.calls_without_cost > 0 ? '+' : ''}`]),
  ];
}
