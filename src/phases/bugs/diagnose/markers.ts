import { join } from 'node:path';
import type { RunView, Session } from '../../../state/session.ts';
import { exists } from '../../../system/entries.ts';
import { update } from '../../../system/update.ts';
import { isFixed } from '../bug.ts';
import { type DiagnosisData, isPast, PHASES, type Phase } from './state.ts';

const MARKERS_FOLDER = '.ralph-state/phases';

export const diagnosisView: RunView<DiagnosisData> = {
  phases: PHASES,
  progress: ({ phase }) => ({ phase, sections: [] }),
  publish({ record, data, documents }) {
    for (const phase of PHASES) {
      if (isPast(data, phase)) documents.write(markerOf(phase), `${record.id}\n`);
      else documents.remove(markerOf(phase));
    }
  },
};

/**
 * Deleting a marker reopens its phase, until the fix has landed. A deleted folder is taken for a cleanup, and ignored.
 */
export function honourDeletedMarkers({ location: { root }, record, data }: Session<DiagnosisData>): void {
  if (isFixed(data) || record.state === 'running' || !exists(join(root, MARKERS_FOLDER))) return;
  const phase = PHASES.find((passed) => isPast(data, passed) && !exists(join(root, markerOf(passed))));
  if (!phase) return;
  record.epoch += 1;
  update(data, { phase, stage: 'propose', hypotheses: [], build: undefined });
  if (phase === 'investigate') data.inquiry = { round: 0 };
}

function markerOf(phase: Phase): string {
  return `${MARKERS_FOLDER}/${phase}.done`;
}
