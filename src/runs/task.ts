import { build, contextOf, perform } from '../build/build.ts';
import { next } from '../build/next.ts';
import { questionFor } from '../build/questions.ts';
import { type BuildState, treesOf } from '../build/state.ts';
import type { BuildAnswer, BuildInput, BuildPorts, BuildQuestion, BuildResult, Context, Job } from '../build/types.ts';
import { headlineOf, openFindings, renderFindings } from '../reviewers/findings.ts';
import { NeedsPerson, Stop } from '../system/errors.ts';
import { fenced } from '../system/markdown.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { RunCommands } from './commands.ts';
import type { Run } from './run.ts';

interface TaskOptions extends Pick<BuildPorts, 'reviewLog' | 'onPrompt' | 'scenarios'> {
  workspace: Workspace;
  commands: RunCommands;
  /** The part of the record that holds the build's state. */
  holder: { build?: BuildState };
  /** Called again after each answer, because answers become part of the job's context. */
  job(): Job;
  /** Builds remotely instead of in `workspace`. */
  buildElsewhere?(task: Task, answer?: BuildAnswer): Promise<BuildResult>;
}

/** Why a task has not landed. */
export type NotLanded =
  { kind: 'blocked'; reason: string } | (BuildResult & { kind: 'gave-up' }) | { kind: 'user-files'; reason: string };

/** A build within a run: it keeps the build's state in the record, and takes its questions to the user. */
export class Task {
  constructor(
    readonly run: Run,
    readonly options: TaskOptions,
  ) {}

  get state(): BuildState {
    return this.options.holder.build as BuildState;
  }

  get context(): Context {
    return contextOf(this.input, this.ports);
  }

  async save(state: BuildState): Promise<void> {
    await this.options.workspace.options.pins.add(...treesOf(state));
    this.options.holder.build = state;
    this.run.session.save();
  }

  /** Lets a blocked builder try again even without an answer, since the user may have removed the cause. */
  unblock(): void {
    const { input, options, run } = this;
    const question = questionFor(input.state, input);
    if (question?.kind !== 'blocked') return;
    run.questions.takeAnswer(question.key, blockedQuestion(input.job, question.reason));
    options.holder.build = next(input.state, { kind: 'answered', answer: 'more' }, input);
    run.session.save();
  }

  /** Performs the current stage, and no more. */
  async step(): Promise<void> {
    const { context, state } = this;
    await this.save(next(state, await perform(context, state), context));
  }

  /** Builds until the tree may be committed. Returns the reason if it cannot get there. */
  async build(): Promise<NotLanded | undefined> {
    const { session, questions } = this.run;
    let answer: BuildAnswer | undefined;
    for (;;) {
      const { input } = this;
      const { job } = input;
      const result = await (this.options.buildElsewhere?.(this, answer) ?? build({ ...input, answer }, this.ports));
      if (result.kind === 'paused') throw new Stop(result.exitCode, result.reason, result.remedy);
      if (result.kind === 'gave-up') return result;
      if (result.kind === 'built') {
        for (const finding of openFindings(result.state.review?.findings ?? [])) {
          session.notice('warning', `${job.label} goes on with an open finding: ${headlineOf(finding)}`);
        }
        return undefined;
      }
      const { question } = result;
      if (question.kind === 'blocked') {
        questions.leaveOpen(question.key, blockedQuestion(job, question.reason));
        return { kind: 'blocked', reason: question.reason };
      }
      answer = await this.ask(job, question);
    }
  }

  /** The error that ends the run when only the user can unblock this task and no other work is left. */
  waitForPerson({ kind, reason }: NotLanded): NeedsPerson {
    if (kind !== 'blocked') return new NeedsPerson(reason, 'Then run `angry-ralph resume`. The work is kept.');
    const remedy = `Answer in ${this.run.questions.file}, or remove the cause, then run \`angry-ralph resume\`.`;
    return new NeedsPerson(blockedQuestion(this.options.job(), reason).question, remedy);
  }

  get input(): BuildInput {
    const { settings, team, session } = this.run;
    const job = this.options.job();
    const { builder, reviewers, steps, isOneReviewerEnough } = team;
    return {
      job,
      team: { builder, reviewers, steps, isOneReviewerEnough },
      commands: this.options.commands.settings,
      limits: {
        tries: settings.maxTddIterations,
        review: { maxRounds: job.isUnreviewed ? 0 : settings.maxSectionReviewIterations, thorough: settings.thorough },
      },
      waivers: settings.waivers,
      allowFailingBaseline: settings.allowFailingBaseline,
      settledQuestions: session.record.decisions.map(({ question }) => question),
      state: this.state,
    };
  }

  private get ports(): BuildPorts {
    const { workspace, commands, reviewLog, onPrompt, scenarios } = this.options;
    const { caller, prompts, session } = this.run;
    const checkpoint = (state: BuildState) => this.save(state);
    return {
      ...commands.ports,
      workspace,
      ask: caller.at(workspace).ask,
      prompts,
      evidence: commands,
      secrets: session.secrets,
      checkpoint,
      reviewLog,
      onPrompt,
      scenarios,
    };
  }

  private async ask({ label }: Job, question: Exclude<BuildQuestion, { kind: 'blocked' }>): Promise<BuildAnswer> {
    const { questions, session } = this.run;
    if (question.kind === 'review') {
      const answers = await questions.ask(question.key, question.questions);
      return answers.some(({ assumed }) => !assumed) ? 'answered' : 'assumed';
    }
    if (question.kind === 'critical') {
      return questions.choose(question.key, {
        question: `${label}: ${question.reason}. What now?`,
        detail: renderFindings(question.findings),
        options: { more: 'Repair and review more', overrule: 'Overrule the reviewers and commit', skip: 'Skip it' },
        auto: 'skip',
      });
    }
    const { key, reason, evidence, step } = question;
    for (;;) {
      const choice = await questions.choose<'more' | 'errors' | 'skip'>(key, {
        question: `${label}: ${reason} What now?`,
        detail: questions.person ? undefined : fenced(evidence),
        options: {
          more: 'Give it more tries',
          errors: questions.person && 'See the errors',
          skip: step === 'repair' ? 'Skip this repair' : 'Skip it',
        },
        auto: 'skip',
      });
      if (choice === 'skip' && step === 'repair')
        session.notice('warning', `${label}: the repair was given up. ${reason}`);
      if (choice !== 'errors') return choice;
      questions.person?.show(evidence);
    }
  }
}

function blockedQuestion({ label }: Job, reason: string) {
  return { question: `${label} is blocked: ${reason}`, options: [] };
}
