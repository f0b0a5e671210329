import type { Job } from '../../build/types.ts';
import { renderContext } from './documents/brief.ts';
import { type Pipeline, specOf } from './state.ts';

/** A repair of the whole work, once every section has landed. */
export function finalJob(pipeline: Pipeline): Job {
  return {
    label: 'The final repair',
    kind: 'repair',
    context: renderContext(pipeline),
    brief: specOf(pipeline),
    spec: specOf(pipeline),
    contracts: [],
    files: [],
    reviewStep: 'review-final',
    frozenSince: pipeline.data.baseTree,
    mustStart: true,
  };
}
