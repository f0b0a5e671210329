import { Mailbox } from '../../agents/host/mailbox.ts';
import { readJournal } from '../../state/journal.ts';
import { listRuns } from '../../state/runs.ts';
import type { Location } from '../../system/git/locate.ts';
import { LiveState } from '../../ui/live/state.ts';
import type { ShownStatus } from '../../ui/status.ts';

/** What the live run is doing now, from the same events as its own live view. */
export function readActivities(location: Location): Partial<ShownStatus> {
  const run = listRuns(location).find(({ holder }) => holder);
  if (!run) return {};
  const live = new LiveState();
  for (const event of readJournal(location.root, run)) live.handle(event);
  return {
    // The record is not saved during a call.
    active_ms: run.record.activeMs + Date.now() - Date.parse(run.record.updatedAt),
    activities: [...live.activities.values()].map(({ section, title, since }) => ({
      section: section ?? null,
      title,
      since: new Date(since).toISOString(),
    })),
    host_requests: new Mailbox(run.folder).waiting().length,
  };
}
