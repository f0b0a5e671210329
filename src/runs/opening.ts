import { readRecording } from '../agents/calls/recording.ts';
import { Mailbox } from '../agents/host/mailbox.ts';
import { pickTeam, type Team } from '../agents/team.ts';
import { Questions } from '../state/questions.ts';
import { type RunRecord, readRecord } from '../state/record.ts';
import { Session } from '../state/session.ts';
import { runFolderOf } from '../state/store.ts';
import { exists } from '../system/entries.ts';
import { createMask } from '../system/secrets.ts';
import { findLocalSecrets } from '../workspace/local-secrets.ts';
import type { Invocation, RunDefinition } from './run.ts';
import type { Settings } from './settings.ts';
import { SMALL_CHANGES, teamSettingsFor } from './steps.ts';

export async function chooseRecord<Data>({ location, flags }: Invocation, definition: RunDefinition<Data>) {
  const folder = runFolderOf(location, definition.kind);
  const notices: string[] = [];
  let stored: RunRecord<Data> | undefined;
  const opening = await definition.open(() => {
    stored ??= readRecord<Data>(folder, () =>
      notices.push("The run's record was damaged; its last good copy is used."),
    );
    return stored;
  }, location);
  const { record, filesToArchive } = opening;
  // --record and --replay exclude each other, so a new one replaces whichever was stored.
  if (flags.record || flags.replay) for (const key of ['record', 'replay']) delete record.flags[key];
  const isResumed = record === stored;
  // A run keeps its project, wherever it is resumed.
  record.flags = { ...record.flags, ...flags, project: (isResumed ? record.flags : flags).project };
  const replacesRun = !isResumed && (exists(folder) || Boolean(filesToArchive?.length));
  return { record, isResumed, replacesRun, filesToArchive, notices: [...notices, ...(opening.notices ?? [])] };
}

export function resolveSettingsAndTeam(
  { location, resolveSettings }: Invocation,
  record: RunRecord,
): { settings: Settings; team: Team } {
  const settings = resolveSettings(record.flags);
  const { replayFrom } = settings.calls;
  const { team, thorough } = replayFrom
    ? readRecording(replayFrom)
    : { team: pickTeam(teamSettingsFor(record.kind, settings.team), location.root), thorough: settings.thorough };
  return {
    settings: { ...settings, thorough },
    team: { ...team, isOneReviewerEnough: SMALL_CHANGES.includes(record.kind) && !thorough },
  };
}

export async function beginSession<Data>(
  { location, listener, signal, prompter, announcedRun }: Invocation,
  definition: RunDefinition<Data>,
  {
    record,
    isResumed,
    settings,
    team,
  }: { record: RunRecord<Data>; isResumed: boolean; settings: Settings; team: Team },
): Promise<{ session: Session<Data>; questions: Questions }> {
  const secrets = await findLocalSecrets(location);
  const mask = createMask([process.env, ...[...team.profiles.values()].map(({ env }) => env ?? {})], secrets);
  const view = definition.view(settings, team);
  const session = new Session({ location, record, view, listener, signal, mask, secrets });
  const questions = new Questions(session, settings.auto, settings.auto ? undefined : prompter);
  const mailbox = new Mailbox(session.folder);
  questions.collectAnswers((id) => mailbox.replyTo(id));
  definition.beforeStart?.(session, settings);
  session.documents.restoreMissing();
  const asked = record.openQuestions;
  session.start();
  if (record.id !== announcedRun) session.announce(isResumed);
  for (const { id } of asked) mailbox.withdraw(id);
  questions.publish();
  return { session, questions };
}
