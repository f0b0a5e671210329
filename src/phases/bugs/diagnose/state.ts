import type { ReplyOf } from '../../../agents/replies/index.ts';
import type { Attachment } from '../../../state/attachments.ts';
import type { BugData, BugRun } from '../bug.ts';
import type { Hypothesis } from './hypothesis.ts';

export const PHASES = ['investigate', 'diagnose', 'fix'] as const;
export type Phase = (typeof PHASES)[number];

export const DIAGNOSIS_FOLDER = '.planning/diagnosis';

export interface DiagnosisData extends BugData {
  phase: Phase | 'complete';
  /** The investigator's calls so far, and its last reply while that has not been acted on. */
  inquiry: { round: number; reply?: Attachment<ReplyOf<'investigate'>> };
  caseFile?: Attachment<string>;
  /** `spent`: every hypothesis has been tried, and none holds. */
  stage: 'propose' | 'offer' | 'test' | 'spent';
  /** How often the reviewers have been asked for causes. */
  proposals: number;
  hypotheses: Hypothesis[];
}

export type Diagnosis = BugRun<DiagnosisData>;

export function newDiagnosisData(common: BugData): DiagnosisData {
  return { ...common, phase: 'investigate', inquiry: { round: 0 }, stage: 'propose', proposals: 0, hypotheses: [] };
}

export function isPast({ phase }: DiagnosisData, other: Phase): boolean {
  return phase === 'complete' || PHASES.indexOf(phase) > PHASES.indexOf(other);
}

export function caseFileOf({ session, data }: Diagnosis): string {
  return data.caseFile ? session.attachments.get(data.caseFile) : '';
}
