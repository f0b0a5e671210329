import { stringify } from 'yaml';
import { reviewersFor, type Team } from '../../../agents/team.ts';
import { tierOf } from '../../../reviewers/panel.ts';
import type { Settings } from '../../../runs/settings.ts';
import type { AnySession, RunView, Session } from '../../../state/session.ts';
import { PIPELINE_FILE, PIPELINE_FILE_VERSION } from '../../../state/store.ts';
import { PHASES, type Phase, type PipelineData } from '../state.ts';

const LOOP_FILE = '.ralph-state/loop.md';

/** Each marker stands for the phases from `first` to `last`. */
export const MARKERS: { path: string; first: Phase; last: Phase }[] = [
  { path: '.ralph-state/phases/architect.done', first: 'decompose', last: 'plan' },
  { path: '.ralph-state/phases/review.done', first: 'review', last: 'review' },
  { path: '.ralph-state/phases/execute.done', first: 'split', last: 'final_review' },
];

export function pipelineView(settings: Settings, team: Team): RunView<PipelineData> {
  return {
    phases: PHASES,
    progress: ({ phase, sections }) => ({
      phase,
      sections: sections.map(({ id, status, commit }) => ({ id, status, commit })),
    }),
    publish(session) {
      const { record, data, documents } = session;
      if (!record.tier) {
        record.reviewers = reviewersFor(team, 'review-plan');
        record.tier = tierOf(record.reviewers.length);
      }
      for (const { path, last } of MARKERS) {
        if (data.completedPhases.includes(last)) documents.write(path, `${record.id}\n`);
        else documents.remove(path);
      }
      session.writeDocument(PIPELINE_FILE, `${JSON.stringify(summarize(session, settings), null, 2)}\n`);
      const isBuilding = record.state === 'running' && data.sections.some(({ status }) => status === 'running');
      if (!isBuilding)
        showLoop(session, {
          active: record.state === 'running',
          phase: data.phase,
          iteration: 0,
          current_section: null,
        });
    },
  };
}

interface LoopState {
  active: boolean;
  phase: string;
  iteration: number;
  current_section: string | null;
}

export function showLoop(session: AnySession, state: LoopState, prompt = ''): void {
  session.writeDocument(LOOP_FILE, `---\n${stringify(state)}---\n${prompt}`);
}

function summarize({ record, data }: Session<PipelineData>, settings: Settings) {
  return {
    version: PIPELINE_FILE_VERSION,
    run_id: record.id,
    spec_file: data.specFile,
    mode: settings.auto ? 'auto' : 'interactive',
    max_review_iterations: settings.maxReviewIterations,
    max_section_review_iterations: settings.maxSectionReviewIterations,
    max_tdd_iterations: settings.maxTddIterations,
    started_at: record.startedAt,
    review_tier: record.tier,
    available_reviewers: record.reviewers,
    current_phase: data.phase,
    completed_phases: data.completedPhases,
    completed_sections: data.sections.filter(({ status }) => status === 'done').map(({ id }) => id),
  };
}
