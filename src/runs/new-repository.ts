import { rmSync } from 'node:fs';
import { claimCheckout } from '../state/claim.ts';
import { stateAfter } from '../state/session.ts';
import { runFolderOf, storeOf } from '../state/store.ts';
import { exists, moveEntry } from '../system/entries.ts';
import { asStop } from '../system/errors.ts';
import { describeNoRepository, locate, notInRepository } from '../system/git/locate.ts';
import { initRepository } from '../system/git/repository.ts';
import { beginSession, chooseRecord, resolveSettingsAndTeam } from './opening.ts';
import type { Invocation, ProjectRunDefinition } from './run.ts';

/**
 * Offers `git init`. Returns the invocation for the new repository, or an exit code if the run ends at the question.
 */
export async function offerRepository<Data>(
  invocation: Invocation,
  definition: ProjectRunDefinition<Data>,
): Promise<Invocation | number> {
  const { location } = invocation;
  if (definition.kind !== 'pipeline') throw notInRepository(location);
  const { record, isResumed } = await chooseRecord(invocation, definition);
  const resolved = resolveSettingsAndTeam(invocation, record);

  const claim = await claimCheckout(location, definition.kind);
  const isSilent = resolved.settings.auto && !isResumed;
  const begun = isSilent ? undefined : await beginSession(invocation, definition, { record, isResumed, ...resolved });
  try {
    const choice = await begun?.questions.choose('git-init', {
      question: `${location.ignoredBy ? describeNoRepository(location) : `${location.root} is not a git repository.`} Run git init here?`,
      options: { yes: 'Yes, run git init', no: 'No, stop' },
      auto: 'yes',
    });
    if (choice === 'no') throw notInRepository(location);
    await initRepository(location.root);
    begun?.session.save();
  } catch (error) {
    if (!begun) throw error;
    const stop = asStop(error);
    begun.questions.publish();
    begun.session.end(stateAfter(stop.exitCode), stop);
    return stop.exitCode;
  } finally {
    claim.release();
  }

  const repository = locate(location.root);
  const asked = runFolderOf(location, definition.kind);
  if (exists(asked)) moveEntry(asked, runFolderOf(repository, definition.kind));
  rmSync(storeOf(location), { recursive: true, force: true });
  invocation.listener({
    time: new Date().toISOString(),
    type: 'notice',
    level: 'info',
    text: `Ran git init in ${location.root}${location.ignoredBy ? `, which the repository in ${location.ignoredBy} ignores` : ''}.`,
  });
  return { ...invocation, location: repository, announcedRun: begun && record.id };
}
