import { reviewOnDemand } from '../../phases/on-demand/index.ts';
import type { Subject } from '../../phases/on-demand/material.ts';
import { MARKERS } from '../../phases/pipeline/documents/view.ts';
import { runPipeline } from '../../phases/pipeline/index.ts';
import type { PipelineData } from '../../phases/pipeline/state.ts';
import { readRecord } from '../../state/record.ts';
import { PIPELINE_FILE, runFolderOf } from '../../state/store.ts';
import { exists } from '../../system/entries.ts';
import { UsageError } from '../../system/errors.ts';
import type { Location } from '../../system/git/locate.ts';
import { type CommandInput, resolveLocation } from '../input.ts';
import { invoke } from '../running/invoke.ts';

export default function review({ args: [typed, section], options }: CommandInput): Promise<number> {
  const { location } = resolveLocation(options);
  const { data, flags } = readRecord<PipelineData>(runFolderOf(location, 'pipeline')) ?? {};
  if ((typed === 'section') !== (section !== undefined)) {
    throw new UsageError(
      section === undefined ? 'No section was named.' : `\`review ${typed}\` takes no name.`,
      'Run `angry-ralph review section <name>`.',
    );
  }
  if ((typed ?? 'plan') === 'plan' && data && isAtReviewPhase(location, data)) {
    return invoke(options, (invocation) => runPipeline(invocation, { command: 'review' }));
  }
  const defaultTarget = data?.plan && data.commits.length === 0 ? 'plan' : 'code';
  const target = (typed ?? defaultTarget) as Subject['target'];
  const request = { target, section, base: options.base as string | undefined, runsProbes: options.probes === true };
  const isOfRun = target !== 'code' || (request.base === undefined && Boolean(data?.commits.length));
  const config = isOfRun && flags?.config;
  const inherited = typeof config === 'string' && exists(config) ? { config } : {};
  return invoke({ ...inherited, ...options }, (invocation) => reviewOnDemand(invocation, request));
}

/** Also true if the user has reopened the phase by deleting its marker. */
function isAtReviewPhase({ root }: Location, { phase, completedPhases, amendment }: PipelineData): boolean {
  const isDeleted = MARKERS.some(({ last, path }) => last === 'review' && !exists(`${root}/${path}`));
  if (phase === 'review' || amendment) return true;
  return completedPhases.includes('review') && isDeleted && exists(`${root}/${PIPELINE_FILE}`);
}
