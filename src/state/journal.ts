import { isObject, parseJson } from '../system/files.ts';
import { Documents } from './documents.ts';
import type { NoticeTopic, TimedEvent } from './events.ts';
import type { FoundRun } from './runs.ts';
import type { RunKind } from './store.ts';

export function journalPathOf(kind: RunKind): string {
  return kind === 'pipeline' ? '.ralph-state/events.jsonl' : `.ralph-state/${kind}/events.jsonl`;
}

/** Reads the store's copy, which no agent can have edited. Skips a line that a crash cut short. */
export function readJournal(root: string, { folder, record }: Pick<FoundRun, 'folder' | 'record'>): TimedEvent[] {
  const lines = (new Documents(root, folder).master(journalPathOf(record.kind)) ?? '').split('\n');
  return lines.map(parseJson).filter((event) => isObject(event) && typeof event.time === 'string') as TimedEvent[];
}

export function ofType<Type extends TimedEvent['type']>(events: readonly TimedEvent[], type: Type) {
  return events.filter((event): event is TimedEvent & { type: Type } => event.type === type);
}

export function noticesAbout(events: readonly TimedEvent[], ...topics: NoticeTopic[]): string[] {
  const notices = ofType(events, 'notice').filter(({ about }) => about && topics.includes(about));
  return [...new Set(notices.map(({ text }) => text))];
}

/** Adds a notice to a run that has no open session, so that its summary and its report still show it. */
export function addNotice(root: string, folder: string, kind: RunKind, text: string, about: NoticeTopic): void {
  const event: TimedEvent = { time: new Date().toISOString(), type: 'notice', level: 'warning', text, about };
  new Documents(root, folder).append(journalPathOf(kind), `${JSON.stringify(event)}\n`);
}
