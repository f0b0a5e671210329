import type { Claims } from '../../land/message.ts';
import type { Settings } from '../../runs/settings.ts';
import { UsageError } from '../../system/errors.ts';
import type { Location } from '../../system/git/locate.ts';
import { createMaskAt } from '../../workspace/local-secrets.ts';
import { type Commit, listCommits, requireParent } from './commits.ts';
import { type Replay, replayCommit } from './replay.ts';
import { type Progress, StageRunner } from './stages.ts';
import { withAuditWorkspace } from './workspace.ts';

interface VerifyRequest extends Progress {
  location: Location;
  range: string;
  /** The user's own commands, in place of those that the commits name. */
  overrides: Partial<Pick<Claims, 'test' | 'setup'>>;
  settings: Pick<Settings, 'sandbox' | 'testTimeoutMs'>;
}

export interface VerifyReport {
  commits: (Pick<Commit, 'id' | 'subject'> & Pick<Claims, 'section'> & Replay)[];
  /** The commits of the range that carry no evidence. */
  others: string[];
}

/** Replays the evidence of each commit that carries any, from git alone. */
export function verifyRange(request: VerifyRequest): Promise<VerifyReport> {
  return withAuditWorkspace(request.location, async (workspace) => {
    const { git } = workspace.options.repository;
    const all = await listCommits(git, request.range);
    const others = all.filter(({ claims }) => !claims).map(({ id }) => id);
    if (others.length === all.length) {
      throw new UsageError(
        `No commit in ${request.range} carries evidence, so there is nothing to verify.`,
        'Name a range with commits that angry-ralph made. For any other change, use `angry-ralph gate --base REV`.',
      );
    }
    const runner = await StageRunner.open(workspace, request, await createMaskAt(request.location), request.settings);
    const commits: VerifyReport['commits'] = [];
    for (const commit of all) {
      if (!commit.claims) continue;
      await requireParent(git, commit);
      const { test = commit.claims.test, setup = commit.claims.setup } = request.overrides;
      const replay = await replayCommit(git, runner, commit, { ...commit.claims, test, setup });
      commits.push({ id: commit.id, subject: commit.subject, section: commit.claims.section, ...replay });
    }
    return { commits, others };
  });
}
