import type { GateFinding } from '../gates/finding.ts';
import { type SortedFindings, sortFindings } from '../gates/sort-findings.ts';
import type { SuiteResult } from '../test-runners/types.ts';
import { describeIncident } from '../workspace/incident.ts';
import type { BuildState, FailedTests } from './state.ts';
import type { Context, Observation } from './types.ts';

/** What the gates have found in one check so far. */
export class Findings {
  /** Extra hints for the builder if the tree is refused. */
  readonly notes: string[] = [];
  private readonly all: GateFinding[] = [];

  constructor(private readonly context: Context) {}

  get sorted(): SortedFindings {
    return sortFindings(this.all, this.context.waivers);
  }

  get refuses(): boolean {
    return this.sorted.blocking.length > 0;
  }

  add(findings: readonly GateFinding[]): void {
    this.all.push(...findings);
  }

  /** Installs the tree's dependencies, unless it is refused already. */
  async install({ merge }: BuildState): Promise<void> {
    if (this.refuses) return;
    const { failures, replaced } = await this.context.commands.install({ rewritesLock: merge?.rewritesLock });
    this.add(failures.filter(({ certain }) => certain));
    this.notes.push(...failures.filter(({ certain }) => !certain).map(({ message }) => message));
    if (replaced.length > 0) this.notes.push(describeIncident('You', { kind: 'ignored-files', paths: replaced }));
  }

  refusal(suite: SuiteResult = [], failed?: FailedTests): Observation {
    const output = suite.map((result) => result.output).join('\n');
    return {
      kind: 'refused',
      tree: this.context.workspace.tree,
      findings: this.sorted.blocking,
      output,
      failed,
      notes: this.notes,
    };
  }
}
