import type { Session } from '../../state/session.ts';
import { bullets, fillDocument } from '../../system/markdown.ts';
import { oneLine, trimMiddle } from '../../system/text.ts';
import type { Verdict } from '../driver.ts';
import type { Change } from '../folder/tracker.ts';
import type { Validation } from '../validate.ts';
import type { WorkData } from './state.ts';
import { OUTPUTS, type StateFolder } from './state-folder.ts';
import type { Review, WorkReport } from './verdict.ts';

const REMEMBERED_ITERATIONS = 5;
const MAX_LINE = 300;
const MAX_FEEDBACK = 8000;
const MAX_REPORT = 12_000;

/** Writes down each part of an iteration: in full for people, and cut to size for the next call. */
export class IterationLog {
  private lines: string[] = [];

  constructor(
    private readonly session: Session<WorkData>,
    readonly folder: StateFolder,
    private readonly keepsProgress: boolean,
  ) {}

  progress(iteration: number, changes: readonly Change[]): void {
    if (!this.keepsProgress) return;
    const lines = changes.map(({ verb, path }) => `${verb}\t${path}\n`).join('');
    this.folder.write(`${OUTPUTS.progress}/iteration-${iteration}.txt`, lines || 'Nothing changed in scope.\n');
  }

  /** Returns the report as the reviewer is to see it. */
  work(iteration: number, { evidence, blocker_reason, no_change_justification, ...work }: WorkReport): string {
    const report = fillDocument('work-summary', {
      ...work,
      iteration,
      evidence: bullets(evidence),
      blocker: blocker_reason ?? '',
      justification: no_change_justification ?? '',
    });
    this.folder.write(OUTPUTS.workSummary, report);
    this.lines.push(`work: ${work.status}. ${work.assessment}`);
    if (work.next_step.trim()) this.lines.push(`next step: ${work.next_step}`);
    return trimMiddle(report, MAX_REPORT);
  }

  validation(iteration: number, validations: readonly Validation[]): void {
    for (const [index, { command, output, result }] of validations.entries()) {
      const log = this.session.mask(`$ ${command}\n${output}\n[${result}]\n`);
      this.folder.write(`${OUTPUTS.validation}/iteration-${iteration}/cmd-${index + 1}.log`, log);
    }
  }

  review(iteration: number, { evidence, ...review }: Review): void {
    const text = fillDocument('work-review', { ...review, iteration, evidence: bullets(evidence) });
    this.folder.write(OUTPUTS.reviewFeedback, text);
    this.folder.write(OUTPUTS.reviewResult, `${review.decision}\n`);
    this.session.data.reviewFeedback = trimMiddle(text, MAX_FEEDBACK);
    this.lines.push(`review: ${review.decision}. ${review.assessment}`);
  }

  close(iteration: number, { outcome, reason }: Verdict): void {
    const { data, mask } = this.session;
    const lines = [...this.lines.splice(0), `result: ${outcome}. ${reason}`].map((line) => oneLine(line, MAX_LINE));
    const entry = mask(`## Iteration ${iteration}\n${bullets(lines)}\n`);
    data.history = [...data.history, entry].slice(-REMEMBERED_ITERATIONS);
    if (outcome === 'failed') data.autoFeedback = bullets([`The iteration broke off. ${oneLine(reason, 1000)}`]);
    if (outcome === 'blocked') data.autoFeedback = '';
    this.folder.append(OUTPUTS.history, `${entry}\n`);
    this.folder.write(OUTPUTS.autoFeedback, data.autoFeedback && mask(`${data.autoFeedback}\n`));
  }
}
